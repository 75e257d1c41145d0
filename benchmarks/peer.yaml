# The peer: LayoutLM-base, tuned, with docgraph's labels and decoding and none of its network.
# An overlay on kie_sroie.yaml. Add --trainer.precision bf16-mixed on a CPU that has bf16.
init_from: null
model:
  text_encoder:
    class_path: docgraph.encoders.transformer.Transformer
    init_args: {name: microsoft/layoutlm-base-uncased, frozen: false}
  image_encoder: null
  network:
    members: 1
    spelling: false
    geometry: false
    context: none
    same_word: false
    graph_layers: 0
    crf: false
    dropout: 0.1
  schedule: {learning_rate: 1.0e-3, pretrained_learning_rate: 5.0e-5, weight_decay: 0.01, averaging: 0}
data:
  batch_size: 4
trainer:
  max_epochs: 3
