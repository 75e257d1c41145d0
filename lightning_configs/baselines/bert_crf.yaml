# The extraction paper's second baseline: tuned BERT and a CRF. An overlay on any extraction config.
# For Chinese, add --model.text_encoder.name google-bert/bert-base-chinese.
init_from: null
model:
  text_encoder:
    class_path: docgraph.encoders.transformer.Transformer
    init_args: {name: google-bert/bert-base-uncased, frozen: false}
  image_encoder: null
  network:
    members: 1
    spelling: false
    geometry: false
    context: none
    same_word: false
    graph_layers: 0
    dropout: 0.1
  schedule: {learning_rate: 1.0e-3, pretrained_learning_rate: 5.0e-5, weight_decay: 0.01, patience: 3}
data:
  batch_size: 4
  batch_tokens: 2048
