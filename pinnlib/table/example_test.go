package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pinnlab/pinnlab/pinnlib/table"
)

func Example() {
	file := strings.NewReader("Specimen 4\n\nForce;Displacement\nkN;mm\n0,5;1,25\n0,75;2\n")
	t, err := table.Parse(file, "loop.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	force, err := t.Column("force")
	if err != nil {
		log.Fatal(err)
	}
	values, err := t.Finite(force)
	fmt.Println(values, force.Unit, err)
	// Output: [0.5 0.75] kN <nil>
}
