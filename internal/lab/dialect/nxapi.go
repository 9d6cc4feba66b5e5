package dialect

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"net/http/httptest"
)

// NXAPI is the HTTP interface to a Nexus switch's command line, on a free loopback port. It speaks
// the JSON-RPC form, with commands in a list.
type NXAPI struct {
	// URL is where commands are posted.
	URL    string
	server *httptest.Server
}

// ServeNXAPI starts an NX-API server for the switch.
func (s *Switch) ServeNXAPI(options Options) *NXAPI {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /ins", func(w http.ResponseWriter, r *http.Request) {
		if username, password, _ := r.BasicAuth(); !options.admits(username, password) {
			http.Error(w, "authorization required", http.StatusUnauthorized)
			return
		}
		s.state().answer(w, r)
	})
	server := httptest.NewUnstartedServer(routes)
	if options.Certificate == nil {
		server.Start()
	} else {
		server.TLS = &tls.Config{Certificates: options.Certificate.chain()}
		server.StartTLS()
	}
	return &NXAPI{URL: server.URL + "/ins", server: server}
}

// Close stops the server.
func (n *NXAPI) Close() { n.server.Close() }

type rpcRequest struct {
	ID     json.RawMessage `json:"id"`
	Params struct {
		Command string `json:"cmd"`
	} `json:"params"`
}

type rpcReply struct {
	Version string          `json:"jsonrpc"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
	ID      json.RawMessage `json:"id"`
}

func (s *state) answer(w http.ResponseWriter, r *http.Request) {
	var requests []rpcRequest
	if err := json.NewDecoder(r.Body).Decode(&requests); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if s.silent() {
		http.Error(w, "the switch is silent", http.StatusServiceUnavailable)
		return
	}
	replies := make([]rpcReply, len(requests))
	for i, request := range requests {
		replies[i] = s.run(request)
	}
	w.Header().Set("Content-Type", "application/json-rpc")
	// An error here means that the client has gone.
	if len(replies) == 1 {
		_ = json.NewEncoder(w).Encode(replies[0])
	} else {
		_ = json.NewEncoder(w).Encode(replies)
	}
}

func (s *state) run(request rpcRequest) rpcReply {
	reply := rpcReply{Version: "2.0", ID: request.ID}
	show, known := commands[request.Params.Command]
	if !known {
		reply.Error = json.RawMessage(`{"code": -32602, "message": "Invalid params", "data": {"msg": "% Invalid command\n"}}`)
		return reply
	}
	result := &node{}
	show(result.at("body"), s)
	reply.Result = result.appendJSON(nil)
	if len(result.at("body").children) == 0 {
		reply.Result = json.RawMessage("null")
	}
	return reply
}
