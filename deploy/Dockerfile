# One image serves as Dataflow's worker container, on CPU and GPU machines, and as the Flex Template's launcher.
# Build it from the project's root: docker build -f deploy/Dockerfile -t IMAGE .
FROM python:3.11-slim

# This tag must be the Beam version in constraints.txt.
COPY --from=apache/beam_python3.11_sdk:2.79.0 /opt/apache/beam /opt/apache/beam
COPY --from=gcr.io/dataflow-templates-base/python311-template-launcher-base:latest \
    /opt/google/dataflow/python_template_launcher /opt/google/dataflow/python_template_launcher

COPY . /tmp/quotemill
RUN pip install --no-cache-dir --constraint /tmp/quotemill/constraints.txt '/tmp/quotemill[dataflow]' \
    && rm -rf /tmp/quotemill
COPY deploy/launch.py /template/launch.py

# Dataflow mounts the NVIDIA driver at /usr/local/nvidia. The CUDA libraries come with torch.
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch.py \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    OPENBLAS_NUM_THREADS=1
ENTRYPOINT ["/opt/apache/beam/boot"]
