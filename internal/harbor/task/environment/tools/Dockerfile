FROM {{.Task.Image}}
COPY --chmod=444 episode.json ride.star /data/
CMD ["ride", "sidecar", "/data", "--addr", "0.0.0.0:8000"]
