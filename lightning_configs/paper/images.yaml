# The extraction paper's visual features, at a size for a CPU. An overlay on any extraction config.
init_from: null
model:
  image_encoder:
    class_path: docgraph.encoders.timm_crops.TimmCrops
