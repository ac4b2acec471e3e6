// A real OpenID provider on loopback, with one client. Its argument is the client's redirect URI.
// Its own pages ask for a name, take any password, and grant whatever scope is asked for.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const manyGroups = Array.from({ length: 2000 }, (_, n) => `a-group-with-a-long-name-${n}`);
const groups = { ann: [...manyGroups, "reviewers"], bob: ["reviewers"] };

const server = createServer();
server.listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "console", client_secret: process.env.CLIENT_SECRET, redirect_uris: [process.argv[2]] }],
    pkce: { required: () => true },
    scopes: ["openid", "toolgate:approve"],
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    cookies: { keys: ["a key for the tests"] },
    findAccount: (_, name) => ({
      accountId: name,
      claims: () => ({ sub: name, email: `${name}@example.org`, email_verified: true, groups: groups[name] ?? [] }),
    }),
  });
  server.on("request", provider.callback());
  console.error(`issuer ${issuer}`);
});
