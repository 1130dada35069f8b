/* A bank is the memories of one input. Its state is its level (now, highest, lowest, rate), then its stops, smooth
   elements, amplitude stops and lags, in the order of its lengths, and then an anchor if it has a band. */
typedef struct {
    const double *scale, *lengths;
    double speed, rate_lag, band;
    int levels, stops, dahls, swings, lags, state;
} bank;

static bank bank_of(int c) {
    const double *p = banks + 12 * c;
    bank b = {p, lengths + (int)p[10], p[2], p[3], p[4], (int)p[5], (int)p[6], (int)p[7], (int)p[8], (int)p[9], (int)p[11]};
    return b;
}

static int memories(bank b) { return b.stops + b.dahls + b.swings + b.lags; }
static double swing_of(const double *level) { return fmax((level[1] - level[2]) / 2, 1e-3); }

static double dahl(double value, double change, double length) {
    return relax(value, sign(change) * length, fabs(change), length);
}

static void advance(double *s, double dt, const double *in) {
    for (int c = 0; c < INPUTS; c++) {
        bank b = bank_of(c);
        double *level = s + b.state, *m = level + 4, x = scaled(b.scale, in[c]), change = x - level[0];
        double rate = change / dt, settled = change;
        level[0] = x;
        level[1] = fmax(level[1], x);
        level[2] = fmin(level[2], x);
        level[3] = relax(level[3], rate, dt, b.rate_lag);
        if (b.band > 0) {
            settled = x - m[memories(b)];
            if (!move_anchor(m + memories(b), x, b.band)) settled = 0;
        }
        for (int j = 0; j < memories(b); j++) {
            double length = b.lengths[j];
            if (j < b.stops) m[j] = clamp(m[j] + change, length);
            else if (j < b.stops + b.dahls) m[j] = dahl(m[j], settled, length);
            else if (j < memories(b) - b.lags) m[j] = clamp(m[j] + change, length * swing_of(level));
            else m[j] = relax(m[j], rate * length, dt, length);
        }
    }
}

static void reset(double *s, const double *in) {
    for (int c = 0; c < INPUTS; c++) {
        bank b = bank_of(c);
        double *level = s + b.state;
        level[0] = level[1] = level[2] = scaled(b.scale, FROM_REST ? 0 : in[c]);
        if (b.band > 0) level[4 + memories(b)] = level[0];
    }
    advance(s, HUGE_VAL, in);
}

/* signals_of gives the memories scaled to order one, and returns their number. */
static int signals_of(const double *s, int c, double *into) {
    bank b = bank_of(c);
    const double *level = s + b.state, *m = level + 4;
    double pending = b.band > 0 ? level[0] - m[memories(b)] : 0;
    int n = 0;
    for (; n < b.stops; n++) into[n] = m[n] / b.lengths[n];
    for (; n < b.stops + b.dahls; n++) into[n] = dahl(m[n], pending, b.lengths[n]) / b.lengths[n];
    if (b.lags == 0) return n;
    for (int j = memories(b) - b.lags; j < memories(b); j++) into[n++] = m[j] / fmin(b.lengths[j] * b.speed, 0.5);
    into[n] = level[3] / b.speed;
    into[n + 1] = sign(into[n]) * sqrt(fabs(into[n]));
    return n + 2;
}

/* A basis is a family of functions at one point, where at most four neighbours are not zero. */
typedef struct {
    int size, first, count;
    double values[4];
} basis;

static basis single(double value) {
    basis b = {1, 0, 1, {value}};
    return b;
}

static basis hats(double x, int intervals) {
    double position = (clamp(x, 1) + 1) / 2 * intervals;
    int first = cell(position, intervals);
    basis b = {intervals + 1, first, 2, {1 - (position - first), position - first}};
    return b;
}

static basis splines(double x, int intervals) {
    basis h = hats(x, intervals);
    double u = h.values[0], t = h.values[1], slope = tanh((x - clamp(x, 1)) / 2 * intervals) / 2;
    basis b = {intervals + 3, h.first, 4, {u * u * u / 6, 2.0 / 3 - t * t * (1 + u) / 2, 2.0 / 3 - u * u * (1 + t) / 2, t * t * t / 6}};
    b.values[(int)t] -= slope;
    b.values[(int)t + 2] += slope;
    return b;
}

/* A total is an output so far, and the weights that are still to come. */
typedef struct {
    double sum;
    const double *weights;
} total;

static void add(total *t, basis b, const double *signals, int count) {
    for (int k = 0; k < b.count; k++) t->sum += b.values[k] * dot(t->weights + (b.first + k) * count, signals, count);
    t->weights += b.size * count;
}

static void add_curve(total *t, const double *s, int c, int finest) {
    bank b = bank_of(c);
    double one = 1, most = fmin(finest, fmax(b.levels / 2, fmin(b.levels - 2, 8)));
    for (int intervals = 2; intervals <= most; intervals *= 4) add(t, splines(s[b.state], intervals), &one, 1);
}

static int conditions_of(const double *s, int c, double *powers) {
    powers[0] = clamp(s[bank_of(c).state], 2);
    powers[1] = powers[0] * powers[0] - 1;
    return bank_of(c).levels > 2 ? 2 : 1;
}

static void add_memory(total *t, const double *s) {
    bank b = bank_of(DRIVE);
    double signals[MOST_SIGNALS] = {0}, others[MOST_SIGNALS] = {0}, powers[2], x = s[b.state];
    int count = signals_of(s, DRIVE, signals), ends[] = {0, b.stops, b.stops + b.dahls, count};
    if (count == 0) return;
    for (int f = 0; f < 3; f++) {
        add(t, single(1), signals + ends[f], ends[f + 1] - ends[f]);
        add(t, hats(x, 4), signals + ends[f], ends[f + 1] - ends[f]);
    }
    const double *smooth = signals + b.stops;
    if (b.levels >= 32) add(t, hats(x, 16), smooth, count - b.stops);
    for (int j = 1; j < b.dahls; j += 2) add(t, single(smooth[j] * smooth[j]), smooth, count - b.stops);
    for (int c = 0; c < INPUTS; c++) {
        if (c == DRIVE) continue;
        for (int k = 0, n = conditions_of(s, c, powers); k < n; k++) add(t, single(powers[k]), signals, count);
        add(t, single(1), others, signals_of(s, c, others));
    }
}

static void add_swing(total *t, const double *s) {
    bank b = bank_of(DRIVE);
    const double *level = s + b.state;
    double swing = swing_of(level), position = (level[0] - (level[1] + level[2]) / 2) / swing;
    double signals[MOST_SIGNALS] = {1}, gains[] = {1, fmin(4 * swing, 1), fmin(swing, 1)};
    for (int j = 0, first = b.stops + b.dahls; j < b.swings; j++) {
        signals[1 + j] = level[4 + first + j] / (b.lengths[first + j] * swing);
    }
    add(t, hats(2 * gains[2] - 1, 4), &position, 1);
    add(t, hats(2 * gains[2] - 1, 4), signals + 1, b.swings);
    for (int k = 0; k < 3; k++) {
        basis h = hats(position, 8);
        h.values[0] *= gains[k];
        h.values[1] *= gains[k];
        add(t, h, signals, 1 + b.swings);
    }
}

static void respond(const double *s, double *out) {
    double x = s[bank_of(DRIVE).state], line[] = {1, x}, powers[2];
    for (int o = 0; o < OUTPUTS; o++) {
        total t = {0, weights + o * WEIGHTS};
        add(&t, single(1), line, 2);
        add_curve(&t, s, DRIVE, FINEST_CURVE);
        for (int c = 0; c < INPUTS; c++) {
            if (c == DRIVE) continue;
            add(&t, single(1), s + bank_of(c).state, 1);
            for (int n = 2; n <= 32; n *= 4) add(&t, splines(x, n), powers, conditions_of(s, c, powers));
            add_curve(&t, s, c, 8);
        }
        add_memory(&t, s);
        if (SWINGS) add_swing(&t, s);
        out[o] = unscaled(operator_scales + 2 * o, t.sum);
    }
}
