// Package sensitive finds secrets and personal data in text.
//
// # Secrets
//
// Tokens are found by Gitleaks' rules that start with a prefix, and by toolgate's
// own. A made-up key of the right shape counts, and a mask such as ghp_xxxx does
// not. A private key is found also with line numbers, in quoted pieces, or cut
// off at either end.
//
// A value under a name such as api_key or DB_PASSWORD is a secret. Under a vaguer
// name, such as token or DATADOG_KEY, it must look random. Under a lower-case
// acme_key it must also not look like a hash or a UUID, unless that service's
// keys do. Named values are read in:
//
//   - .env files, shell, YAML, TOML, INI, JSON, XML, properties, connection
//     strings, query strings and flags, also through colour codes and bold marks;
//   - typed declarations, calls such as define and getenv, a Dockerfile's ENV,
//     requirepass, WITH PASSWORD, mysql -p, curl -u and a Terraform variable's default;
//   - an Azure SAS's sig, and the first session id of a Cookie header;
//   - .netrc, .npmrc, .pypirc, Docker's config.json, kubeconfig, and .pgpass
//     with a port of *, 5430 to 5439, 6432, 6543, 25060 or 26257;
//   - a YAML block scalar with one word on each line, and value: after a secret's name:;
//   - a Kubernetes Secret's data and stringData, under any name but *.crt and
//     *.crl, if "kind: Secret" is in the same text and the data is not in flow style.
//
// Code, references, paths, form labels and selectors, Ethereum addresses, values
// named like hashed_secret or next_page_token, and defaults such as postgres are
// left alone. The price is that a bare word outside an INI section is taken for a
// variable, and that 1 or 2 in 100 generated 16-character passwords with
// punctuation read as code.
//
// # Personal data
//
// An email is not git@host, icon@2x.png or a URL's user. A phone number has a
// country code, North American separators, groups that start with 0, or 7 to 15
// digits after a label. A card has the Luhn digit and an issuer's prefix and
// length, and is neither labelled as an id nor part of a decimal.
package sensitive
