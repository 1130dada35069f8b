.PHONY: lab demo test accuracy install

# Opens the notebooks in JupyterLab. Options for Jupyter go in ARGS, as in: make lab ARGS=--no-browser
lab:
	go run ./cmd/pinnlab lab -- $(ARGS)

# Rebuilds a flow and its forces with no browser.
demo:
	go run ./cmd/pinnlab demo --out runs/demo

test:
	go test -timeout 30m ./...

# Runs every case of the accuracy suite, and rewrites the result tables in docs. ARGS=-run=TestBodies selects some.
accuracy:
	PINNLAB_ACCURACY=full go test -p 1 -count=1 -timeout 0 -v ./internal/accuracy/... $(ARGS)

install:
	go install ./cmd/pinnlab
