# For a GPU: the rows of tobacco_baselines.yaml with BERT-base itself.
base: [classify_tobacco.yaml, trainer/gpu.yaml]
variants:
  BERT:
    config: baselines/bert.yaml
  DocBERT:
    config: baselines/docbert.yaml
    teacher: BERT
