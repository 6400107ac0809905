// A ray-traced courtyard that a player walks through. make-clips prepends #version and defines
// TIME, in seconds, and DETAIL, from 0 for smooth materials to 1 for texture in every pixel.
// Row 0 is the top of the image.
uniform vec2 resolution;
out vec4 color;

const vec3 SUN = normalize(vec3(0.55, 0.6, -0.35));
const float FAR = 1000.0;
const int GROUND = 0, BRICK = 1, CRATE = 2, METAL = 3;

struct Hit {
    float distance;
    vec3 normal;
    int material;
};

// An integer hash gives the same values on every GPU.
float hash_cell(vec2 cell)
{
    uvec2 bits = uvec2(ivec2(cell) + 65536);
    uint hash = bits.x * 0x9e3779b1u ^ bits.y * 0x85ebca77u;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    hash = (hash ^ hash >> 12) * 0x297a2d39u;
    return float(hash >> 8) / 16777216.0;
}

float sample_noise(vec2 position)
{
    vec2 cell = floor(position), weight = smoothstep(0.0, 1.0, position - cell);
    return mix(mix(hash_cell(cell), hash_cell(cell + vec2(1, 0)), weight.x),
               mix(hash_cell(cell + vec2(0, 1)), hash_cell(cell + 1.0), weight.x), weight.y) - 0.5;
}

// Like a mipmapped texture, this omits the octaves that are finer than `footprint`, a pixel's size.
float sample_octaves(vec2 position, float footprint, float persistence)
{
    float sum = 0.0, amplitude = 1.0;
    for (int i = 0; i < 9; i++) {
        sum += amplitude * sample_noise(position) * (1.0 - smoothstep(0.6, 1.4, footprint));
        position = mat2(1.6, 1.2, -1.2, 1.6) * position;
        footprint *= 2.0;
        amplitude *= persistence;
    }
    return sum;
}

void intersect_box(vec3 origin, vec3 direction, vec3 center, vec3 extent, int material, inout Hit hit)
{
    vec3 middle = (center - origin) / direction, radius = extent / abs(direction);
    vec3 near = middle - radius, far = middle + radius;
    float entry = max(near.x, max(near.y, near.z));
    if (entry > 0.0 && entry < min(min(far.x, far.y), min(far.z, hit.distance)))
        hit = Hit(entry, -sign(direction) * step(entry, near), material);
}

void intersect_sphere(vec3 origin, vec3 direction, vec3 center, float radius, inout Hit hit)
{
    vec3 offset = origin - center;
    float middle = -dot(offset, direction);
    float discriminant = middle * middle - dot(offset, offset) + radius * radius;
    float entry = middle - sqrt(max(discriminant, 0.0));
    if (discriminant > 0.0 && entry > 0.0 && entry < hit.distance)
        hit = Hit(entry, (offset + entry * direction) / radius, METAL);
}

Hit trace_ray(vec3 origin, vec3 direction)
{
    Hit hit = Hit(direction.y < 0.0 ? min(-origin.y / direction.y, FAR) : FAR, vec3(0, 1, 0), GROUND);
    for (float i = 0.0; i < 5.0; i++) {
        float z = 5.0 + 6.0 * i, height = 2.0 + 2.5 * hash_cell(vec2(i, 0));
        intersect_box(origin, direction, vec3(-8, height, z), vec3(2.5, height, 2.4), BRICK, hit);
        intersect_box(origin, direction, vec3(7.0 + i * 0.4, 2, z + 2.0), vec3(1.2, 5.5 - height, 2), BRICK, hit);
        intersect_box(origin, direction, vec3(8.0 * hash_cell(vec2(i, 7)) - 4.0, 0.6, z + 1.0), vec3(0.6), CRATE, hit);
    }
    intersect_box(origin, direction, vec3(0, 2, 38), vec3(14, 3, 1), BRICK, hit);
    intersect_sphere(origin, direction, vec3(2.0 - 2.0 * TIME, 0.8, 7.5), 0.8, hit);
    return hit;
}

vec3 shade_sky(vec3 direction)
{
    float height = max(direction.y, 0.0);
    vec3 sky = mix(vec3(0.62, 0.7, 0.8), vec3(0.1, 0.27, 0.7), sqrt(height));
    vec2 position = direction.xz / (height + 0.15) * 1.5 + 0.05 * TIME;
    float cloud = sample_octaves(position, 0.004, mix(0.5, 0.65, DETAIL));
    return mix(sky, vec3(0.9), smoothstep(0.0, 0.6, cloud));
}

// Returns 0 in the joints of a unit grid and 1 elsewhere.
float get_tile_mask(vec2 position, vec2 joint_width, float footprint)
{
    vec2 mask = smoothstep(joint_width - footprint, joint_width + footprint + 0.02,
                           0.5 - abs(fract(position) - 0.5));
    return mask.x * mask.y;
}

vec3 get_albedo(vec3 position, Hit hit, float footprint)
{
    vec2 uv = abs(hit.normal.y) > 0.5 ? position.xz : vec2(position.x + position.z, position.y);
    float persistence = mix(0.5, 1.25, DETAIL);
    float grain = mix(1.0, 0.35, DETAIL) * sample_octaves(2.0 * uv, mix(2.0, 1.0, DETAIL) * footprint, persistence);
    vec3 tint = 1.0 + mix(0.2, 0.5, DETAIL) * grain +
                0.07 * DETAIL * vec3(1, 0.3, -1) * sample_octaves(3.0 * uv + 9.0, 1.5 * footprint, persistence);
    if (hit.material == BRICK) {
        vec2 brick = uv * vec2(1.2, 2.6);
        brick.x += 0.5 * floor(brick.y);
        vec3 clay = mix(vec3(0.45, 0.17, 0.1), vec3(0.55, 0.33, 0.2), hash_cell(floor(brick)));
        return tint * mix(vec3(0.35, 0.32, 0.28), clay, get_tile_mask(brick, vec2(0.02, 0.04), 2.0 * footprint));
    }
    if (hit.material == CRATE)
        return tint * vec3(0.5, 0.3, 0.1) * (0.4 + 0.6 * get_tile_mask(vec2(0.5, 4.0 * uv.y), vec2(0.03), 4.0 * footprint));
    vec3 stone = vec3(0.42, 0.4, 0.36) * (0.8 + 0.3 * hash_cell(floor(uv))) *
                 (0.5 + 0.5 * get_tile_mask(uv, vec2(0.01), footprint));
    return tint * mix(stone, vec3(0.12, 0.27, 0.05), smoothstep(2.3, 2.6, abs(position.x) + 0.6 * grain));
}

vec3 shade_scene(vec3 origin, vec3 direction)
{
    Hit hit = trace_ray(origin, direction);
    vec3 reflectance = vec3(1);
    if (hit.material == METAL) {
        origin += hit.distance * direction + 0.001 * hit.normal;
        direction = reflect(direction, hit.normal);
        reflectance = vec3(0.95, 0.75, 0.4);
        hit = trace_ray(origin, direction);
    }
    if (hit.distance >= FAR)
        return reflectance * shade_sky(direction);
    vec3 position = origin + hit.distance * direction + 0.001 * hit.normal;
    float footprint = hit.distance / resolution.y / sqrt(max(abs(dot(direction, hit.normal)), 0.05));
    float sunlight = max(dot(hit.normal, SUN), 0.0) * step(FAR, trace_ray(position, SUN).distance);
    vec3 light = sunlight * vec3(1.4, 1.25, 1.0) + vec3(0.25, 0.3, 0.4);
    vec3 surface = max(get_albedo(position, hit, footprint), 0.0) * light;
    return reflectance * mix(vec3(0.62, 0.7, 0.8), surface, exp(-0.004 * hit.distance));
}

void main()
{
    vec2 screen = vec2(1, -1) * (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
    vec3 direction = normalize(vec3(screen.x, screen.y - 0.08, 0.9));
    float yaw = 0.3 * TIME - 0.05;
    direction.xz = mat2(cos(yaw), -sin(yaw), sin(yaw), cos(yaw)) * direction.xz;
    vec3 rgb = sqrt(shade_scene(vec3(0.3, 1.7 + 0.03 * sin(9.0 * TIME), 4.0 * TIME), direction));

    vec2 bar = abs(screen - vec2(-0.65, -0.45)), crosshair = abs(screen);
    if (bar.x < 0.16 && bar.y < 0.014)
        rgb = screen.x < -0.56 ? vec3(0.85, 0.15, 0.15) : 0.3 * rgb;
    if (min(crosshair.x, crosshair.y) < 0.001 && max(crosshair.x, crosshair.y) < 0.015)
        rgb = vec3(1);
    color = vec4(rgb, 1);
}
