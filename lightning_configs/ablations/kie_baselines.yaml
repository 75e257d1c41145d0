# Tables 1 and 2 of Hua et al. (2020):
# docgraph ablate --config ablations/kie_baselines.yaml --data.root DIR
base: kie.yaml
variants:
  docgraph:
    init_from: null
  BiLSTM-CRF:
    config: baselines/bilstm_crf.yaml
  BERT-CRF:
    config: baselines/bert_crf.yaml
