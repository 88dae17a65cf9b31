FROM python:3.11-slim

WORKDIR /source
COPY . .
# The cache keeps PyTorch's gigabytes out of the image, and spares the next build their download.
RUN --mount=type=cache,target=/root/.cache/pip \
    pip install --constraint constraints.txt . \
    && useradd --create-home --uid 1000 litcurate \
    && install --directory --owner litcurate --mode 700 /data

USER litcurate
WORKDIR /data
ENV LITCURATE_HOME=/data HF_HOME=/data/encoders MALLOC_ARENA_MAX=2
EXPOSE 8000
CMD ["litcurate", "web", "--host", "0.0.0.0"]
