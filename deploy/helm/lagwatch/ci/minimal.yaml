# The least that works, with image.repository.
kafka:
  servers: ["kafka:9092"]
