# The command line. Build from the project's root: docker build -f docker/Dockerfile .
FROM python:3.15-slim
RUN --mount=target=/source,rw pip install --no-cache-dir /source
RUN useradd --create-home graphfriends \
    && install -d -o graphfriends /home/graphfriends/.cache /home/graphfriends/home /files
USER graphfriends
WORKDIR /files
ENTRYPOINT ["graphfriends"]
CMD ["--help"]
