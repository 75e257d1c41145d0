# The extraction paper's sizes. An overlay: docgraph fit --config kie.yaml --config paper/kie.yaml
# For Chinese, add --model.text_encoder.name google-bert/bert-base-chinese.
init_from: null
model:
  text_encoder:
    class_path: docgraph.encoders.transformer.Transformer
    init_args: {name: google-bert/bert-base-uncased, frozen: false}
  image_encoder:
    class_path: docgraph.encoders.timm_crops.TimmCrops
    init_args: {name: resnet50.a1_in1k, stage: -1, crop_height: 32, crop_width: 128}
  network:
    members: 1
    spelling: false
    geometry: false
    context: none
    same_word: false
    width: 512
    graph_layers: 3
    graph_width: 1024
    heads: 24
    break_cost: 0
    dropout: 0.5
  schedule:
    learning_rate: 3.0e-6
    pretrained_learning_rate: 3.0e-6
    weight_decay: 0
    decay: false
    averaging: 0
    validation_passes: 0
data:
  batch_size: 2
  batch_tokens: 2048
trainer:
  max_epochs: 100
