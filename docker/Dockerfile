# pinnlab with JupyterLab and all its caches, so that it works offline. Build from the repository's root:
#
#   docker build -f docker/Dockerfile --target cpu -t pinnlab:cpu .
#   docker build -f docker/Dockerfile --target cuda -t pinnlab:cuda .

# Any Debian image with Go, gcc and git.
ARG BASE_IMAGE=docker.io/library/golang:1.27.5-bookworm
# Any image with /bin/micromamba.
ARG MICROMAMBA_IMAGE=docker.io/mambaorg/micromamba:2.3.2

FROM ${MICROMAMBA_IMAGE} AS micromamba

FROM ${BASE_IMAGE} AS common
# Conda version specifications. The defaults give the latest releases, and a plain X.Y.Z pins one.
ARG JUPYTERLAB_VERSION=">=4.6.4,<5"
ARG JUPYTERHUB_VERSION=">=5.4.6"
RUN --mount=type=bind,from=micromamba,source=/bin/micromamba,target=/tmp/micromamba \
    MAMBA_ROOT_PREFIX=/tmp/mamba /tmp/micromamba create --quiet --yes --prefix /opt/jupyter \
        --override-channels --channel conda-forge \
        "jupyterlab ${JUPYTERLAB_VERSION}" "jupyterhub-singleuser ${JUPYTERHUB_VERSION}" tini \
    && rm -rf /tmp/mamba \
    && useradd --create-home --uid 1000 student \
    && install --directory --owner student --group student /home/student/work
USER student
ENV HOME=/home/student GOPATH=/home/student/go \
    PATH=/home/student/go/bin:/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin:/opt/jupyter/bin
COPY --chown=student:student . /home/student/source
WORKDIR /home/student/work
# Go keys its build cache by folder, so the library is laid out and built where the students will use it.
RUN go install -C ../source ./cmd/pinnlab && pinnlab lab --set-up-only
EXPOSE 8888
ENTRYPOINT ["tini", "--"]
# Jupyter prints a link with a fresh token. Publish the port on localhost only, as compose.yaml does.
CMD ["pinnlab", "lab", "--", "--no-browser", "--ip=0.0.0.0", "--port=8888"]

FROM common AS cuda
# "pinned" downloads the CUDA plugin and NVIDIA's libraries that pinnlib/backend/install.go names. "none" does not.
ARG CUDA_PLUGIN=pinned
RUN go run -C ../source ./docker/plugin cuda "${CUDA_PLUGIN}"
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM common AS cpu
# "pinned" downloads the XLA CPU plugin that go-xla names. "none" leaves it out: the other backends need none.
ARG CPU_PLUGIN=pinned
RUN go run -C ../source ./docker/plugin cpu "${CPU_PLUGIN}"
