# The classification paper's network. An overlay on classify.yaml or classify_tobacco.yaml.
# For its text-only model, add --model.image_encoder null.
task: classification
model:
  word2vec: {width: 64, vocabulary: 10000}
  tfidf: null
  image_encoder:
    class_path: docgraph.encoders.timm_crops.TimmCrops
    init_args: {name: vgg16.tv_in1k, stage: -1, crop_height: 64, crop_width: 64}
  page_node: false
  network: {pooling: sort, channels: 32, layers: 3, k: 58, dense: 128, input_dropout: 0, linear_share: 0}
  schedule: {learning_rate: 1.0e-3, weight_decay: 0, decay: false, averaging: 0, patience: 50}
trainer:
  max_epochs: 50
