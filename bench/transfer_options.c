#include "transfer_options.h"

#include "devices.h"
#include "util/arithmetic.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NVIDIA's GPUs lower their clocks after 3 s of light work. */
constexpr double DEFAULT_WARM_UP_SECONDS = 4.5;
constexpr double DEFAULT_MEASURED_SECONDS = 2;
constexpr double MAX_SECONDS = 3600;
constexpr double MAX_RATE_HZ = 10'000;
constexpr double MAX_SPIN_WAIT_US = 1'000'000;

static bool parse_format(const char *name, txf_format *out_format)
{
    for (txf_format format = TXF_FORMAT_RGBA8; txf_format_name(format); format++) {
        if (strcmp(name, txf_format_name(format)) == 0) {
            *out_format = format;
            return true;
        }
    }
    return false;
}

/* Parses `optarg`, the argument of `option_name`. */
static bool parse_number(const char *option_name, double min, double max, double *out_value)
{
    char *end = nullptr;
    *out_value = strtod(optarg, &end);
    if (end != optarg && !*end && *out_value >= min && *out_value <= max)
        return true;
    fprintf(stderr, "texferry-bench: %s must be a number from %.10g to %.10g, but is \"%s\"\n",
            option_name, min, max, optarg);
    return false;
}

static bool parse_option(int code, transfer_options *options)
{
    switch (code) {
    case 'f':
        options->from_names = optarg;
        return true;
    case 't':
        options->to_names = optarg;
        return true;
    case 's':
        return parse_size(optarg, &options->width, &options->height);
    case 'o':
        return parse_format(optarg, &options->format);
    case 'l':
        options->has_load = true;
        return true;
    case 'r':
        return parse_number("--rate", 1, MAX_RATE_HZ, &options->pacing.rate_hz);
    case 'd':
        return parse_number("--seconds", 0.01, MAX_SECONDS, &options->pacing.measured_seconds);
    case 'w':
        return parse_number("--warm-up", 0, MAX_SECONDS, &options->pacing.warm_up_seconds);
    case 'p':
        double spin_wait_us = 0;
        if (!parse_number("--spin-wait-us", 0, MAX_SPIN_WAIT_US, &spin_wait_us))
            return false;
        device_options.spin_wait_us = (uint32_t)spin_wait_us;
        return true;
    default:
        return parse_common_option(code, optarg, &options->common);
    }
}

bool parse_transfer_options(int argc, char **argv, transfer_options *out_options)
{
    static const struct option options[] = {
        COMMON_OPTIONS,
        {"from", required_argument, nullptr, 'f'},
        {"to", required_argument, nullptr, 't'},
        {"size", required_argument, nullptr, 's'},
        {"format", required_argument, nullptr, 'o'},
        {"load", no_argument, nullptr, 'l'},
        {"rate", required_argument, nullptr, 'r'},
        {"seconds", required_argument, nullptr, 'd'},
        {"warm-up", required_argument, nullptr, 'w'},
        {"spin-wait-us", required_argument, nullptr, 'p'},
        {},
    };
    *out_options = (transfer_options){.width = 3840,
                                      .height = 2160,
                                      .format = TXF_FORMAT_RGBA8,
                                      .pacing = {.warm_up_seconds = DEFAULT_WARM_UP_SECONDS,
                                                 .measured_seconds = DEFAULT_MEASURED_SECONDS}};
    bool has_duration = false;
    for (int code; (code = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        if (!parse_option(code, out_options))
            return false;
        has_duration |= code == 'd' || code == 'w';
    }
    out_options->clip_directories = argv + optind;
    if (has_duration && out_options->pacing.rate_hz == 0) {
        fputs("texferry-bench: --seconds and --warm-up require --rate\n", stderr);
        return false;
    }
    return true;
}
