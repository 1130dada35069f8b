// Package equations holds the accuracy suite of package pde: the gallery, and problems with known solutions.
package equations
