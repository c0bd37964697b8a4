# SPDX-License-Identifier: MIT
# After `make static`: docker build -t locktop -f tui/install/Dockerfile build/static
# The base gives descriptions of terminals, and a shell.
FROM debian:stable-slim
COPY locktop /usr/local/bin/
ENV LANG=C.UTF-8
ENTRYPOINT ["locktop"]
