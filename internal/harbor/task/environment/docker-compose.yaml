services:
  main:
    depends_on: [tools]
  tools:
    build: ./tools
    expose: ["8000"]
