# The jobs' environment under --sdm conda. On Linux this torch is the CUDA build. Jobs find the library themselves.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - filelock==4.7.0
      - gensim==4.4.0
      - huggingface_hub==2.8.0
      - Jinja2==3.1.6
      - matplotlib==3.11.2
      - numpy==2.4.6
      - pandas==3.1.2
      - pooch==1.9.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
      - regex==2026.12.23
      - requests==2.34.2
      - rich==15.0.0
      - sacremoses==0.2.0
      - safetensors==0.8.0
      - scipy==1.17.1
      - tokenizers==0.23.3
      - torch==2.13.0
      - transformers==5.27.1
      - typer==0.29.5
