# yaml-language-server: $schema=../pack.schema.json
# Lets an agent read through MCP's reference filesystem server, and change nothing.
#
# The tools are named one by one, with no "read_*", so a tool that the server
# gains later is blocked until someone has looked at it.
pack:
  name: filesystem-read-only
  version: "1.0.0"

policy:
  tool-validation:
    declared_tools:
      - directory_tree
      - get_file_info
      - list_allowed_directories
      - list_directory
      - list_directory_with_sizes
      - read_file # the older name of read_text_file
      - read_media_file
      - read_multiple_files
      - read_text_file
      - search_files

  # Shows the agent only the tools above.
  tool-listing: {}
