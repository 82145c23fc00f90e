# The route, index, upkeep and api functions. LanceDB, onnxruntime and scipy are too large for a zip.
FROM public.ecr.aws/lambda/python:3.12

COPY infra/image/requirements.txt /opt/requirements.txt
RUN pip install --no-cache-dir --requirement /opt/requirements.txt

# Baked in, so that a cold start downloads nothing.
ARG EMBEDDER=Xenova/all-MiniLM-L6-v2
RUN hf download "$EMBEDDER" tokenizer.json onnx/model.onnx --local-dir /opt/embedder
ENV FACETSCORE_EMBEDDER=/opt/embedder

ARG FUNCTION
COPY layers/core/facetscore facetscore
COPY facets facetscore/facets
COPY functions/$FUNCTION/app.py app.py
# Lambda runs as an unprivileged user of its own.
RUN python -m compileall -q . && chmod -R a+rX . /opt/embedder
CMD ["app.handler"]
