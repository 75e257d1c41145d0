# What the graph is worth for rows: docgraph ablate --config ablations/rows.yaml --data.root DIR
base: kie.yaml
seeds: [0, 1, 2]
variants:
  full:
    init_from: null
  no graph:
    init_from: null
    model.network.graph_layers: 0
  BiLSTM by line:
    config: baselines/bilstm_crf.yaml
    model.network.links: false
