# The ablations of Hua et al. (2020): docgraph ablate --config ablations/kie.yaml --data.root DIR
base: kie.yaml
seeds: [0, 1, 2]
variants:
  full:
    config: paper/images.yaml
  no visual features:
    init_from: null
  no global node:
    config: paper/images.yaml
    model.global_node: false
