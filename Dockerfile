# Serving a model with the light install. Dockerfile.cuda has all of docgraph, for GPUs.
#
#   docker build -t docgraph-predict .
#   docker run -p 127.0.0.1:8000:8000 -v "$PWD/runs/mine/model:/model:ro" docgraph-predict
FROM python:3.11.14-slim-bookworm@sha256:65a93d69fa75478d554f4ad27c85c1e69fa184956261b4301ebaf6dbb0a3543d

# A classifier reads scans with Tesseract. The fonts draw PDFs that do not embed their own.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        fonts-dejavu-core fonts-wqy-microhei tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*

COPY constraints.txt LICENSE /opt/docgraph/
COPY wheels /opt/docgraph/wheels
COPY docgraph /opt/docgraph/docgraph
RUN pip install --no-cache-dir --root-user-action ignore \
    --constraint /opt/docgraph/constraints.txt /opt/docgraph/wheels/predict

RUN useradd --create-home --uid 1000 docgraph
USER 1000
EXPOSE 8000

# Inside the container it must listen on every address. --allow_host keeps the check of names on,
# which stops web pages from calling it; add the name that your clients use.
ENTRYPOINT ["docgraph", "serve", "/model", "--host", "0.0.0.0", "--allow_host", "localhost"]
