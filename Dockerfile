# Two targets: `production` (the default) runs the worker or the bridge, and `local-stack` adds the
# servers that docker-compose.yml runs. The base needs glibc, and Python 3.11 or later with venv.
ARG BASE_IMAGE=python:3.11-slim

FROM ${BASE_IMAGE} AS dependencies
ENV PATH=/opt/aksflow/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python -m venv /opt/aksflow \
 && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
 && /opt/aksflow/bin/pip install --quiet --constraint constraints.txt --requirement requirements.txt \
 && /opt/aksflow/bin/pip install --quiet --target /opt/installer --no-deps --constraint constraints.txt py-rattler \
 && /opt/aksflow/bin/pip uninstall --quiet --yes py-rattler

# Only the pins are copied, so that editing other code downloads nothing again.
FROM dependencies AS servers
COPY plumbing/errors.py plumbing/
COPY aksflow/local/binaries.py aksflow/local/
RUN mkdir /opt/servers \
 && AKSFLOW_CACHE_DIR=/tmp/cache PYTHONPATH=/opt/installer python -c "import shutil; from aksflow.local.binaries import ensure; [shutil.copy(path, '/opt/servers') for path in ensure().values()]" \
 && rm -rf /tmp/cache

FROM dependencies AS application
COPY . .
RUN pip install --quiet --no-deps --prefix /opt/application .

# The libraries are a layer of their own, which a new release of ours leaves as it is.
FROM ${BASE_IMAGE} AS runtime
ENV PATH=/opt/aksflow/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
COPY --from=dependencies /opt/aksflow /opt/aksflow

FROM runtime AS local-stack
COPY --from=servers /opt/servers /usr/local/bin
# A new volume takes its owner from the folder that it covers.
RUN install -d -o 65532 -g 65532 -m 700 \
    /stack /stack/data /stack/data/etcd /stack/data/temporal /stack/data/simulator
COPY --from=application /opt/application /opt/aksflow
USER 65532:65532
# Temporal refuses to start for a user with no name.
ENV USER=aksflow
ENTRYPOINT ["python", "-P", "-m", "aksflow.local.containers"]

FROM runtime AS production
COPY --from=application /opt/application /opt/aksflow
ENV AKSFLOW_HEALTH_ADDRESS=:8081
USER 65532:65532
EXPOSE 8081
ENTRYPOINT ["aksflow"]
CMD ["--help"]
