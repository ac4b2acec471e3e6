# yaml-language-server: $schema=../pack.schema.json
# For an assistant that reads mail and sends it. Anyone can write to an inbox, so
# an address or a link that only a received mail showed waits for a person.
# It needs toolgate's own proxy, or Envoy with ext_proc alone.
pack:
  name: mail-assistant
  version: "1.0.0"

identity:
  anonymous_state: true # for one user; give several an identity each, so that they share no approvals

policy:
  tool-validation:
    declared_tools: [search_emails, read_email, search_contacts, send_email, forward_email, delete_email]

  data-flow:
    # Outsiders cannot write what these return. Every other result is untrusted.
    trusted_results: [search_contacts, send_email, forward_email, delete_email]
    # The server assigns a mail's id, whoever wrote the rest.
    trusted_fields:
      search_emails: ["#.id"]
    # Your own domain and sites, which are never asked about.
    known: ["*@example.org", docs.example.org/*]
    tools:
      send_email: {targets: [to, cc, bcc], links: [subject, body]}
      forward_email: {targets: [to, cc, bcc], links: [note], asked: '(?i)forward|send|share'}
      delete_email: {targets: [id], asked: '(?i)delet|remov|trash'}
