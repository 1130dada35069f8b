/* p: steepness, slope, saturation, shape, pinning, reversible share, coupling. m: the fraction of saturation. */
static double susceptibility(const double *p, double field, double m, double way) {
    double u = (field + p[6] * m) / p[3], anhysteretic = u / 3 - u * u * u / 45, slope = 1.0 / 3 - u * u / 15;
    if (fabs(u) >= 0.01) {
        double coth = 1 / tanh(u);
        anhysteretic = coth - 1 / u;
        slope = 1 - coth * coth + 1 / (u * u);
    }
    double inner = fmax(0, way * (anhysteretic - m)) / p[4] + p[5] * slope / p[3];
    return inner / fmax(1 - p[6] * inner, 0.05);
}

static void law_move(const double *p, double *m, double from, double to) {
    double h;
    for (int steps = substeps(to - from, p[0], &h); steps > 0; steps--) {
        double x = to - steps * h, first = susceptibility(p, x, m[0], sign(h));
        double second = susceptibility(p, x + h / 2, m[0] + h / 2 * first, sign(h));
        m[0] += h / 6 * (first + 4 * second + susceptibility(p, x + h, m[0] + h * (2 * second - first), sign(h)));
    }
}

static double law_output(const double *p, const double *m, double x) { return p[1] * x + p[2] * m[0]; }
