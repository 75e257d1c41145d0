# MiniLM in BERT-base's place, for a CPU. An overlay on baselines/bert.yaml or bert_crf.yaml.
model:
  text_encoder:
    class_path: docgraph.encoders.transformer.Transformer
    init_args:
      name: sentence-transformers/all-MiniLM-L6-v2
      frozen: false
      window: 256
      attention_dropout: false
      tune_vocabulary: false
  schedule: {pretrained_learning_rate: 2.0e-4}
