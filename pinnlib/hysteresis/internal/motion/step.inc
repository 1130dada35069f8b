/* The state: displacements, velocities and hidden variables; the stops; each input with its backward differences;
   the peak deformations, if there are nonlinear terms.
   An element: strength, reach, stroke, three elastic terms, its stops' gains and thresholds, and its law. */
#define FLOW (3 * MASSES)
#define PAST(c) (FLOW + MASSES * STOPS + (c) * (TAPS + 1))
#define ROW(matrix, i, x) dot(matrix + (i) * MASSES, x, MASSES)

static double element_tangent(const double *p, double r, double speed) {
    const double *law = p + 6 + 2 * STOPS;
    double w = sign(speed) * r / p[1], position = (w + 1) / 2 * (KNOTS - 1);
    if (KNOTS == 0) return bouc_wen(law, w);
    int k = cell(position, KNOTS - 1);
    return law[k] + (position - k) * (law[k + 1] - law[k]);
}

static double element_force(const double *p, double r, double d, double speed, const double *stops, double moved) {
    double force = p[0] * r, x = d / p[2], held = clamp(x, 1);
    for (int j = 0; j < STOPS; j++) force += p[6 + j] * clamp(stops[j] + moved, p[6 + STOPS + j]);
    force += p[3] * held * (2 * x - held) + p[4] * held * held * (3 * x - 2 * held);
    return force + p[5] * speed * fabs(speed) / p[2];
}

enum { QUADRATIC, CUBIC, SATURATION, LOG_WIDTH, DRAG, ASYMMETRY, STIFFNESS_LOSS, STRENGTH_LOSS, LOG_ONSET, BIAS,
       FRICTION_ROOT, AMPLITUDE };
#define TERMS(e) (nonlinear + (e) * (AMPLITUDE + 1))

static double nonlinear_force(const double *t, double r, double d, double speed, double peak) {
    double x = d / t[AMPLITUDE], u = clamp(x, POLYNOMIAL_LIMIT);
    double value = u * u * (t[QUADRATIC] + u * t[CUBIC]) + t[SATURATION] * x / hypot(x, exp(t[LOG_WIDTH]));
    double slope = u * (2 * t[QUADRATIC] + 3 * u * t[CUBIC]);
    peak = fmax(peak, fabs(x));
    return value + slope * (x - u) + t[DRAG] * speed * fabs(speed) + t[ASYMMETRY] * fabs(r) -
           peak / (peak + exp(t[LOG_ONSET])) * (t[STIFFNESS_LOSS] * x + t[STRENGTH_LOSS] * r);
}

/* derive gives the rates of flow, under forces, within a step that began at the state s. */
static void derive(const double *s, const double *flow, const double *forces, double *slope) {
    const double *v = flow + MASSES, *hidden = flow + 2 * MASSES;
    for (int i = 0; i < MASSES; i++) {
        slope[i] = v[i];
        slope[MASSES + i] = forces[i] - ROW(stiffness, i, flow) - ROW(damping, i, v);
    }
    for (int e = 0; e < MASSES; e++) {
        const double *p = elements + e * ELEMENT_SIZE;
        double d = ROW(deformation, e, flow), speed = ROW(deformation, e, v);
        double force = element_force(p, hidden[e], d, speed, s + FLOW + e * STOPS, d - ROW(deformation, e, s));
        if (e < NONLINEAR) force += nonlinear_force(TERMS(e), hidden[e], d, speed, s[PAST(INPUTS) + e]);
        slope[2 * MASSES + e] = speed * element_tangent(p, hidden[e], speed);
        for (int i = 0; i < MASSES; i++) slope[MASSES + i] -= share[i * MASSES + e] * force;
    }
    for (int i = 0; i < NONLINEAR; i++) {
        slope[MASSES + i] += TERMS(i)[BIAS];
        slope[MASSES + i] -= clamp(slope[MASSES + i] + 2 * v[i] / STEP, pow(TERMS(i)[FRICTION_ROOT], 2));
    }
}

static void runge_kutta(double *s, double h, const double *forces, const double *change, double from, double part) {
    static const double places[] = {0, 0.5, 0.5, 1}, weights[] = {1, 2, 2, 1};
    double stage[FLOW], slope[FLOW] = {0}, sum[FLOW] = {0}, now[MASSES];
    for (int k = 0; k < 4; k++) {
        for (int i = 0; i < FLOW; i++) stage[i] = s[i] + places[k] * h * slope[i];
        for (int i = 0; i < MASSES; i++) now[i] = forces[i] + (from + places[k] * part) * change[i];
        derive(s, stage, now, slope);
        for (int i = 0; i < FLOW; i++) sum[i] += h / 6 * weights[k] * slope[i];
    }
    for (int i = 0; i < FLOW; i++) s[i] += sum[i];
    for (int e = 0; e < MASSES; e++) {
        const double *thresholds = elements + e * ELEMENT_SIZE + 6 + STOPS;
        double *stops = s + FLOW + e * STOPS;
        for (int j = 0; j < STOPS; j++) stops[j] = clamp(stops[j] + ROW(deformation, e, sum), thresholds[j]);
    }
    for (int e = 0; e < NONLINEAR; e++) {
        s[PAST(INPUTS) + e] = fmax(s[PAST(INPUTS) + e], fabs(ROW(deformation, e, s)) / TERMS(e)[AMPLITUDE]);
    }
}

static void advance(double *s, double dt, const double *in) {
    double forces[MASSES] = {0}, change[MASSES] = {0}, fastest = 0;
    for (int c = 0; c < INPUTS; c++) {
        double *past = s + PAST(c), force = past[0], difference = in[c] / input_units[c];
        for (int j = 0; j <= TAPS; j++) {
            double next = difference - past[j];
            past[j] = difference;
            difference = next;
        }
        force += dot(taps, past + 1, TAPS);
        for (int i = 0; i < MASSES; i++) {
            forces[i] += gain[i * INPUTS + c] * force;
            change[i] += gain[i * INPUTS + c] * past[1];
        }
    }
    for (int i = 0; i < MASSES; i++) fastest = fmax(fastest, fabs(s[MASSES + i]));
    double longest = fmax(2 / fmax(fastest * STEEPNESS, 2 / STEP), STEP / 16);
    dt = fmin(dt * FREQUENCY, 2000 * longest);
    double steps = ceil(dt / longest - 1e-6);
    for (int step = 0; step < steps; step++) runge_kutta(s, dt / steps, forces, change, step / steps, 1 / steps);
}

static void reset(double *s, const double *in) {
    for (int step = 1; step <= 100 && !FROM_REST; step++) {
        double partial[INPUTS];
        for (int c = 0; c < INPUTS; c++) partial[c] = (1 - cos(acos(-1) * step / 100)) / 2 * in[c];
        advance(s, 3 / FREQUENCY, partial);
    }
    for (int i = PAST(0); i < PAST(INPUTS); i++) s[i] = 0;
    for (int c = 0; c < INPUTS; c++) s[PAST(c)] = in[c] / input_units[c];
}

static void respond(const double *s, double *out) {
    enum { SIGNALS = 1 + FLOW + MASSES + INPUTS };
    double signals[SIGNALS] = {1}, slope[FLOW], none[MASSES] = {0};
    derive(s, s, none, slope);
    for (int i = 0; i < FLOW; i++) signals[1 + i] = s[i];
    for (int i = 0; i < MASSES; i++) signals[1 + FLOW + i] = slope[MASSES + i];
    for (int c = 0; c < INPUTS; c++) signals[1 + FLOW + MASSES + c] = s[PAST(c)];
    for (int o = 0; o < OUTPUTS; o++) out[o] = dot(readouts + o * SIGNALS, signals, SIGNALS);
    for (int i = 0; i < MASSES; i++) out[(int)masses[i]] = s[i] + offsets[i];
    for (int o = 0; o < OUTPUTS; o++) out[o] = unscaled(output_scales + 2 * o, out[o]);
}
