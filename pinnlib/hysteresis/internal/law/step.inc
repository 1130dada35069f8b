/* The state: the scaled drive, the anchor, the rate filter and four numbers for each output.
   Each output's law is its offset, its damping and the parameters p. */
static void advance(double *s, double dt, const double *in) {
    double x = scaled(input_scale, in[DRIVE]), from = s[1];
    if (DAMPED) read_speed(s + 3, dt, x - s[0], SPEED_LAG);
    s[0] = x;
    if (!move_anchor(s + 1, x, BAND)) return;
    for (int o = 0; o < OUTPUTS; o++) law_move(laws + o * LAW_SIZE + 2, s + 6 + 4 * o, from, x);
}

static void reset(double *s, const double *in) {
    s[0] = s[1] = scaled(input_scale, FROM_REST ? 0 : in[DRIVE]);
    advance(s, HUGE_VAL, in);
}

static void respond(const double *s, double *out) {
    for (int o = 0; o < OUTPUTS; o++) {
        const double *law = laws + o * LAW_SIZE, *kept = s + 6 + 4 * o;
        double m[4] = {kept[0], kept[1], kept[2], kept[3]};
        if (s[0] != s[1]) law_move(law + 2, m, s[1], s[0]);
        out[o] = unscaled(output_scales + 2 * o, law[0] + law_output(law + 2, m, s[0]) + law[1] * s[5]);
    }
}
