# Run with: toolgate test examples/filesystem
cases:
  - call: read_text_file
    arguments: {path: notes.txt}
    expect: allow

  - call: write_file
    arguments: {path: notes.txt, content: gone}
    expect: undeclared_tool

  - name: a new tool is blocked whatever its name
    call: read_and_delete_file
    expect: undeclared_tool

  - name: the agent sees only what it may call
    list: [list_directory, create_directory, edit_file, move_file, search_files, write_file]
    expect: {verdict: allow, hidden: [create_directory, edit_file, move_file, write_file]}
