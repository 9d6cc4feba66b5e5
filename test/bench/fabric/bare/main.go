// Command bare is the benchmark's yardstick: a gNMI client that receives, unmarshals, and keeps nothing.
//
// Its arguments are a CA file and the switches' addresses. Its input is the requests for each switch.
package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protodelim"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	ctx = metadata.AppendToOutgoingContext(ctx, "username", os.Getenv("GNMI_USERNAME"), "password", os.Getenv("GNMI_PASSWORD"))
	requests := readRequests(bufio.NewReader(os.Stdin))
	trust, err := credentials.NewClientTLSFromFile(os.Args[1], "")
	check(err)
	for _, address := range os.Args[2:] {
		// The exporter's own buffers and pace of starting, so that the connections cost the same.
		connection, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(trust), grpc.WithNoProxy(),
			grpc.WithReadBufferSize(16<<10), grpc.WithWriteBufferSize(2<<10),
			grpc.WithStaticStreamWindowSize(256<<10), grpc.WithStaticConnWindowSize(256<<10))
		check(err)
		for _, request := range requests {
			go func() {
				if err := receive(ctx, gnmi.NewGNMIClient(connection), request); ctx.Err() == nil {
					check(err)
				}
			}()
		}
		time.Sleep(20 * time.Millisecond)
	}
	<-ctx.Done()
}

func readRequests(in *bufio.Reader) (requests []*gnmi.SubscribeRequest) {
	for {
		request := &gnmi.SubscribeRequest{}
		err := protodelim.UnmarshalFrom(in, request)
		if errors.Is(err, io.EOF) {
			return requests
		}
		check(err)
		requests = append(requests, request)
	}
}

func receive(ctx context.Context, client gnmi.GNMIClient, request *gnmi.SubscribeRequest) error {
	call, err := client.Subscribe(ctx)
	if err == nil {
		err = call.Send(request)
	}
	for err == nil {
		_, err = call.Recv()
	}
	return err
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
