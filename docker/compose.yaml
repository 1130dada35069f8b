# docker compose -f docker/compose.yaml up         the CPU image; open the link that it prints
# docker compose -f docker/compose.yaml up cuda    the CUDA image instead
name: pinnlab

x-lab: &lab
  ports:
    - 127.0.0.1:8888:8888
  volumes:
    - work:/home/student/work
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  cpu:
    <<: *lab
    image: pinnlab:cpu
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}

  cuda:
    <<: *lab
    profiles: [cuda]
    image: pinnlab:cuda
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

volumes:
  work:
