package cluster_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	tlsv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/transport_sockets/tls/v3"
	discoveryv3 "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	secretv3 "github.com/envoyproxy/go-control-plane/envoy/service/secret/v3"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/anypb"

	"toolgate.example/toolgate/e2e/harness"
)

// istioCertificate signs a certificate for a SPIFFE id or a host name.
func istioCertificate(t *testing.T, ca *harness.Certificate, name string) *harness.Certificate {
	t.Helper()
	fields := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	if path, isID := strings.CutPrefix(name, "spiffe://cluster.local"); isID {
		fields.URIs = []*url.URL{{Scheme: "spiffe", Host: "cluster.local", Path: path}}
	} else {
		fields.DNSNames = []string{name}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	signed, signErr := x509.CreateCertificate(rand.Reader, fields, ca.Pair.Leaf, key.Public(), ca.Pair.PrivateKey)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	pair, pairErr := tls.X509KeyPair(certPEM, keyPEM)
	if err := errors.Join(signErr, keyErr, pairErr); err != nil {
		t.Fatal(err)
	}
	return &harness.Certificate{Cert: string(certPEM), Key: string(keyPEM), Pair: pair}
}

// istioSecrets gives one Envoy the secrets that Istio's agent would.
type istioSecrets struct {
	secretv3.UnimplementedSecretDiscoveryServiceServer
	own, ca *harness.Certificate
}

func (s *istioSecrets) start(t *testing.T) net.Addr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	secretv3.RegisterSecretDiscoveryServiceServer(server, s)
	go func() { _ = server.Serve(listener) }() // It ends with Stop.
	t.Cleanup(server.Stop)
	return listener.Addr()
}

func (s *istioSecrets) StreamSecrets(stream secretv3.SecretDiscoveryService_StreamSecretsServer) error {
	for {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		if request.GetResponseNonce() != "" { // an acknowledgement
			continue
		}
		response := &discoveryv3.DiscoveryResponse{TypeUrl: request.GetTypeUrl(), VersionInfo: "1", Nonce: "1"}
		for _, name := range request.GetResourceNames() {
			secret, err := anypb.New(s.secret(name))
			if err != nil {
				return err
			}
			response.Resources = append(response.Resources, secret)
		}
		if err := stream.Send(response); err != nil {
			return err
		}
	}
}

// secret is the workload's certificate under the name default. Any other name asks
// for roots, the mesh's or the system's, and the test's one CA is both.
func (s *istioSecrets) secret(name string) *tlsv3.Secret {
	inline := func(text string) *corev3.DataSource {
		return &corev3.DataSource{Specifier: &corev3.DataSource_InlineString{InlineString: text}}
	}
	if name == "default" {
		own := &tlsv3.TlsCertificate{CertificateChain: inline(s.own.Cert), PrivateKey: inline(s.own.Key)}
		return &tlsv3.Secret{Name: name, Type: &tlsv3.Secret_TlsCertificate{TlsCertificate: own}}
	}
	roots := &tlsv3.CertificateValidationContext{TrustedCa: inline(s.ca.Cert)}
	return &tlsv3.Secret{Name: name, Type: &tlsv3.Secret_ValidationContext{ValidationContext: roots}}
}
