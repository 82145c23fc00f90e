# The API and the pages, for compose.yaml.
FROM python:3.12-slim

WORKDIR /src
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY layers/core/facetscore layers/core/facetscore
COPY facets facets
RUN pip install --no-cache-dir --constraint requirements.lock . \
    && hf download Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model.onnx --local-dir /opt/embedder \
    && chmod -R a+rX /opt/embedder \
    && useradd --create-home --home-dir /data facetscore

USER facetscore
WORKDIR /data
ENV FACETSCORE_HOME=/data FACETSCORE_EMBEDDER=/opt/embedder ORT_DISABLE_TELEMETRY=1
ENTRYPOINT ["facetscore"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
