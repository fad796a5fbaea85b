services:
  main:
    depends_on: [tools]
  tools:
    build: ./tools
    environment:
      PARK_SHARE_SECRET: ${PARK_SHARE_SECRET:-}
    expose: ["8000"]
