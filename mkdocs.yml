site_name: Fulgurite
site_description: HLS accelerators for secure analytics on PYNQ
site_dir: build/manual
use_directory_urls: false  # so that it also opens from disk
strict: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the site loads nothing from elsewhere
  icon:
    logo: material/lightning-bolt
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }
  features: [navigation.tabs, navigation.footer, content.code.copy]
extra_css: [manual.css]

hooks: [scripts/manual_hooks.py]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [host]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            inherited_members: true
            members_order: source
            separate_signature: true
            filters: ["!^_"]

nav:
  - Start:
      - index.md
      - Upgrading: CHANGELOG.md
  - Guides:
      - guides/run-your-network.md
      - guides/protect-your-files.md
      - guides/talk-to-seal.md
      - guides/write-firmware.md
      - guides/run-riot.md
      - guides/build-for-a-board.md
      - guides/use-a-kernel.md
      - guides/make-your-own-overlay.md
      - guides/add-an-engine.md
  - Datasheets:
      - datasheets/aes.md
      - datasheets/keccak.md
      - datasheets/conv.md
      - datasheets/ntt.md
      - datasheets/ckks.md
      - datasheets/riscv.md
      - datasheets/cluster.md
      - datasheets/blocks.md
      - datasheets/kernels.md
  - figures.md
  - Reference:
      - reference/architecture.md
      - reference/security.md
      - reference/limits.md
      - reference/formats.md
      - reference/networks.md
      - reference/compiler.md
      - reference/export.md
      - reference/applications.md
      - reference/riot.md
      - reference/commands.md
      - reference/measuring.md
      - reference/synthesis.md
      - reference/amd.md
      - reference/testing.md
      - Registers and commands:
          - Platform: layouts/platform.md
          - DMA: layouts/dma.md
          - Scratchpad: layouts/scratchpad.md
          - AES: layouts/aes.md
          - Keccak: layouts/keccak.md
          - Convolution: layouts/conv.md
          - NTT: layouts/ntt.md
          - CKKS: layouts/ckks.md
          - RISC-V core: layouts/riscv.md
          - Cluster: layouts/cluster.md
          - Streaming blocks: layouts/ip.md
  - API:
      - api/overlay.md
      - api/aes.md
      - api/keccak.md
      - api/conv.md
      - api/network.md
      - api/ntt.md
      - api/ckks.md
      - api/riscv.md
      - api/riot.md
      - api/blocks.md
      - api/tax.md
      - api/engines.md
      - api/errors.md
