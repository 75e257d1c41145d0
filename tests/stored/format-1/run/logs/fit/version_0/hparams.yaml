seed_everything: 0
trainer:
  precision: null
  logger: null
  callbacks: null
  fast_dev_run: false
  max_epochs: 3
  min_epochs: null
  max_steps: -1
  min_steps: null
  max_time: null
  limit_train_batches: null
  limit_val_batches: null
  limit_test_batches: null
  limit_predict_batches: null
  overfit_batches: 0.0
  val_check_interval: null
  check_val_every_n_epoch: 1
  num_sanity_val_steps: 0
  log_every_n_steps: 10
  enable_checkpointing: null
  enable_progress_bar: null
  enable_model_summary: false
  accumulate_grad_batches: 1
  gradient_clip_val: 1.0
  gradient_clip_algorithm: null
  deterministic: null
  benchmark: null
  inference_mode: true
  use_distributed_sampler: false
  profiler: null
  detect_anomaly: false
  barebones: false
  plugins: null
  sync_batchnorm: false
  reload_dataloaders_every_n_epochs: 0
  default_root_dir: null
  enable_autolog_hparams: true
  model_registry: null
model:
  word2vec:
    width: 8
    vocabulary: 200
    epochs: 10
  tfidf:
    vocabulary: 100
  image_encoder:
    class_path: docgraph.encoders.page_transformer.PageTransformer
    init_args:
      name: tiny-dino
      side: 56
      page_size: 1024
  edges: nearest
  page_node: true
  network:
    channels: 8
    layers: 2
    k: 16
    dense: 8
    dropout: 0.5
    input_dropout: 0.2
    linear_share: 0.8
  baseline: null
  regions: true
  text_encoder: null
  word_order: false
  distillation:
    teacher: false
    copies: 1
    weight: 4.0
    temperature: 2.0
  schedule:
    learning_rate: 0.003
    pretrained_learning_rate: 5.0e-05
    weight_decay: 0.05
    decay: true
    averaging: 0.99
    patience: 10
  precision: 0.98
data:
  reader:
    ocr:
      class_path: docgraph.reading.ocr.tesseract.Tesseract
      init_args:
        enlarge_to: 2000
        segmentation: 3
        straighten: true
    layout:
      class_path: docgraph.reading.layout.tesseract_blocks.TesseractBlocks
      init_args: {}
    language: en
    text_layer: true
    dpi: 300
  batch_size: 32
  epoch_steps: 10
  val_share: 0.15
  test_share: 0.15
  split_seed: 0
  train_size: null
  limits:
    max_megabytes: 500
    max_pages: 2000
    max_megapixels: 210
    seconds_per_page: 300
task: classification
wandb:
  mode: offline
  project: docgraph
  entity: null
  group: null
  name: null
  log_predictions: false
