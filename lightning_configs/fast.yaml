# The quickest extractor: one network, and no image features. An overlay on any extraction config.
model:
  image_encoder: null
  network: {members: 1}
