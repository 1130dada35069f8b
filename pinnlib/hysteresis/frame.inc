/* A hysteresis model, fitted by pinnlab. C99, callable from C++; link with the maths library.

   Inputs:  {{.Inputs}}
   Outputs: {{.Outputs}}

       {{.Name}}_state state;
       {{.Name}}_init(&state, inputs, outputs);        at the first sample, which starts {{.Start}}
       {{.Name}}_step(&state, dt, inputs, outputs);    at each later one, a positive time dt after the last

   {{if .Timed}}dt is in the time unit of the fit.{{else}}The model is quasi-static, and ignores dt.{{end}}
   The state is a plain value: for a trial step, step a copy.
   For the declarations alone, define {{.Upper}}_HEADER and include this file. */

#define {{.Upper}}_INPUTS {{.InputCount}}
#define {{.Upper}}_OUTPUTS {{.OutputCount}}

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    double values[{{.State}}];
} {{.Name}}_state;

void {{.Name}}_init({{.Name}}_state *state, const double *inputs, double *outputs);
void {{.Name}}_step({{.Name}}_state *state, double dt, const double *inputs, double *outputs);

#ifdef __cplusplus
}
#endif

#ifndef {{.Upper}}_HEADER
#include <math.h>

#define INPUTS {{.InputCount}}
#define OUTPUTS {{.OutputCount}}
#define STATE {{.State}}
#define FROM_REST {{if .FromRest}}1{{else}}0{{end}}

static inline double clamp(double v, double limit) { return v > limit ? limit : v < -limit ? -limit : v; }
static inline double sign(double v) { return v < 0 ? -1 : 1; }

/* A scale is a centre and a unit. */
static inline double scaled(const double *scale, double v) { return (v - scale[0]) / scale[1]; }
static inline double unscaled(const double *scale, double v) { return scale[0] + v * scale[1]; }

/* cell returns which of so many unit intervals is nearest to a position. */
static inline int cell(double position, int count) { return (int)fmax(0, fmin(position, count - 1)); }

static inline double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

/* relax returns a value that has decayed towards a target. */
static inline double relax(double value, double target, double dt, double lag) {
    return lag > 0 ? target + (value - target) * exp(-dt / lag) : target;
}

/* read_speed keeps two lagged rates, and a mix of them in which their delays cancel. */
static inline void read_speed(double *s, double dt, double change, double lag) {
    double decay = fmax(exp(-dt / lag), 1e-4), rate = change / dt;
    double fast = 0.5 + decay * decay / (1 - decay * decay), slow = 0.5 + decay / (1 - decay);
    s[0] = rate + (s[0] - rate) * decay * decay;
    s[1] = rate + (s[1] - rate) * decay;
    s[2] = s[0] + fast / (slow - fast) * (s[0] - s[1]);
}

/* move_anchor follows x, unless that has turned back by less than the band. It returns whether it moved. */
static inline int move_anchor(double *anchor, double x, double band) {
    double change = x - anchor[0];
    if (change == 0 || (change * anchor[1] <= 0 && fabs(change) <= band)) return 0;
    anchor[0] = x;
    anchor[1] = sign(change);
    return 1;
}

/* substeps returns the number of steps of length h that integrate a law over a distance. */
static inline int substeps(double distance, double steepness, double *h) {
    steepness = fmax(steepness, 1);
    distance = clamp(distance, 100 / steepness);
    double steps = ceil(fabs(distance) * steepness / 0.2);
    *h = steps >= 1 ? distance / steps : 0;
    return steps >= 1 ? (int)steps : 0;
}

/* bouc_wen is the tangent of a law (loading, unloading, exponent). The power is interpolated, as in the fit. */
static inline double bouc_wen(const double *law, double w) {
    double size = fabs(w), below = floor(size * 128), power = pow(size < 2 ? below / 128 : fmin(size, 100), law[2]);
    if (size < 2) power += (size * 128 - below) * (pow((below + 1) / 128, law[2]) - power);
    return 1 - law[w > 0 ? 0 : 1] * power;
}

{{.Family}}
/* transform copies the inputs as the model takes them. */
static void transform(const double *inputs, double *in) {
    for (int c = 0; c < INPUTS; c++) in[c] = inputs[c];{{with .Transform}}{{if .Scale}}
    in[{{.Input}}] = asinh(in[{{.Input}}] / {{.Scale}});{{end}}{{end}}
}

void {{.Name}}_init({{.Name}}_state *state, const double *inputs, double *outputs) {
    double in[INPUTS];
    transform(inputs, in);
    for (int i = 0; i < STATE; i++) state->values[i] = 0;
    reset(state->values, in);
    respond(state->values, outputs);
}

void {{.Name}}_step({{.Name}}_state *state, double dt, const double *inputs, double *outputs) {
    double in[INPUTS];
    transform(inputs, in);
    {{if not .Timed}}dt = 1;
    {{end}}advance(state->values, dt, in);
    respond(state->values, outputs);
}
#endif
