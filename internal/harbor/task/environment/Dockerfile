# The agent's container. Copy nothing from tools/ into it: that holds the seed and the ride's source.
FROM python:3.13-slim
WORKDIR /app
