FROM python:3.11-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --create-home litcurate \
    && install --directory --owner litcurate --mode 700 /data

USER litcurate
WORKDIR /data
ENV LITCURATE_HOME=/data HF_HOME=/data/encoders
CMD ["litcurate", "web", "--host", "0.0.0.0"]
