package weighting

// Fixed never changes the weights. With equal ones it is the plain PINN (Raissi et al., 2019).
type Fixed struct {
	// Weights has one for each term. They default to 1.
	Weights []float64
}

// Name returns "fixed".
func (Fixed) Name() string { return "fixed" }

// Start implements [Scheme].
func (f Fixed) Start(terms int) (State, error) { return startAt(f.Weights, terms) }

// UsesGradients implements [Scheme].
func (Fixed) UsesGradients() bool { return false }

// Update implements [Scheme].
func (Fixed) Update(*State, Signal) {}
