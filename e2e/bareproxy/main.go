// Command bareproxy is a ReverseProxy that judges nothing: the baseline of the
// built-in proxy's benchmark. Its arguments are its address and the upstream's URL.
package main

import (
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"time"
)

// buffers spare the baseline an allocation of 32 KiB for each response.
type buffers struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *buffers) Get() []byte {
	if free, ok := b.pool.Get().(*buffer); ok {
		return free[:]
	}
	return new(buffer)[:]
}

func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: bareproxy ADDRESS URL")
	}
	upstream, err := url.Parse(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	proxy := &httputil.ReverseProxy{
		Rewrite:    func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
		Transport:  &http.Transport{MaxIdleConnsPerHost: 256},
		BufferPool: new(buffers),
	}
	server := http.Server{
		Addr:              os.Args[1],
		ReadHeaderTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// Or a quick answer closes the request's body under the transport, which then cuts the stream.
			_ = http.NewResponseController(w).EnableFullDuplex()
			proxy.ServeHTTP(w, r)
		}),
	}
	log.Fatal(server.ListenAndServe())
}
