FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt "/source[server,lab]" \
    && useradd --create-home user \
    && install -d -o user /work /home/user/.cache /home/user/.local

USER user
WORKDIR /work
ENTRYPOINT ["kgagents"]
CMD ["--help"]
