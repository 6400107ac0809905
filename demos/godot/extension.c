/* Registers engine_stream as the Godot class TexferryLink, for the scripts in addons/texferry. */
#include "engine_stream.h"

#include <gdextension_interface.h>
#include <stdlib.h>

constexpr int MAX_ARGUMENTS = 7;

static GDExtensionInterfaceGetProcAddress get_proc_address;
static GDExtensionClassLibraryPtr library;
/* A StringName, like a String, has the size of one pointer. */
static void *class_name, *parent_class_name;

/* Looks up the interface function `name`, whose type is GDExtensionInterface`type`. */
#define GODOT(type, name) ((GDExtensionInterface##type)(void (*)(void))get_proc_address(#name))

/* Every method takes integers and at most one string, and returns an integer. */
typedef struct method_call {
    engine_stream *endpoint;
    char string[256];
    int64_t integers[MAX_ARGUMENTS]; /* Indexed by argument position. */
} method_call;

static int64_t open_stream(const method_call *call)
{
    const int64_t *integers = call->integers;
    engine_vulkan_handles vulkan = {integers[2], integers[3], integers[4], integers[5],
                                    integers[6]};
    return engine_stream_open(call->endpoint, call->string, integers[1], &vulkan);
}

static int64_t set_texture(const method_call *call)
{
    const int64_t *integers = call->integers;
    return engine_stream_set_texture(call->endpoint, integers[0], integers[1], integers[2],
                                     integers[3]);
}

static int64_t send_frame(const method_call *call)
{
    return engine_stream_send(call->endpoint);
}

static int64_t receive_frame(const method_call *call)
{
    return engine_stream_receive(call->endpoint);
}

static int64_t get_frame_width(const method_call *call)
{
    return call->endpoint->frame.width;
}

static int64_t get_frame_height(const method_call *call)
{
    return call->endpoint->frame.height;
}

/* Prints the last result if it is an error, and not a status such as a timeout. */
static int64_t print_last_error(const method_call *call)
{
    const txf_error *error = &call->endpoint->error;
    if (error->code < 0)
        GODOT(PrintError, print_error)(error->message, "texferry", __FILE__, __LINE__, false);
    return error->code < 0;
}

static int64_t close_stream(const method_call *call)
{
    engine_stream_close(call->endpoint);
    return true;
}

typedef struct class_method {
    const char *name;
    int64_t (*function)(const method_call *call);
} class_method;

static const class_method methods[] = {
    {"open", open_stream},
    {"set_texture", set_texture},
    {"send", send_frame},
    {"receive", receive_frame},
    {"get_frame_width", get_frame_width},
    {"get_frame_height", get_frame_height},
    {"print_last_error", print_last_error},
    {"close", close_stream},
};

static void unpack_variant(GDExtensionConstVariantPtr variant, GDExtensionVariantType type,
                           void *out_value)
{
    auto get_constructor = GODOT(GetVariantToTypeConstructor, get_variant_to_type_constructor);
    get_constructor(type)(out_value, (void *)variant);
}

/* `out_text` must be zero-filled, because Godot writes no terminator. */
static void unpack_string(GDExtensionConstVariantPtr variant, char *out_text, size_t capacity)
{
    void *string = nullptr;
    unpack_variant(variant, GDEXTENSION_VARIANT_TYPE_STRING, &string);
    GODOT(StringToUtf8Chars, string_to_utf8_chars)(&string, out_text, (GDExtensionInt)capacity - 1);
    auto get_destructor = GODOT(VariantGetPtrDestructor, variant_get_ptr_destructor);
    get_destructor(GDEXTENSION_VARIANT_TYPE_STRING)(&string);
}

static void call_method(void *method, GDExtensionClassInstancePtr instance,
                        const GDExtensionConstVariantPtr *arguments, GDExtensionInt argument_count,
                        GDExtensionVariantPtr out_result, GDExtensionCallError *out_error)
{
    method_call call = {.endpoint = instance};
    for (GDExtensionInt i = 0; i < argument_count && i < MAX_ARGUMENTS; i++) {
        GDExtensionVariantType type = GODOT(VariantGetType, variant_get_type)(arguments[i]);
        if (type == GDEXTENSION_VARIANT_TYPE_STRING)
            unpack_string(arguments[i], call.string, sizeof call.string);
        else if (type == GDEXTENSION_VARIANT_TYPE_INT)
            unpack_variant(arguments[i], type, &call.integers[i]);
    }
    int64_t result = ((const class_method *)method)->function(&call);
    auto get_constructor = GODOT(GetVariantFromTypeConstructor, get_variant_from_type_constructor);
    get_constructor(GDEXTENSION_VARIANT_TYPE_INT)(out_result, &result);
    out_error->error = GDEXTENSION_CALL_OK;
}

static GDExtensionObjectPtr create_instance(void *, GDExtensionBool)
{
    engine_stream *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint)
        return nullptr;
    GDExtensionObjectPtr object =
        GODOT(ClassdbConstructObject2, classdb_construct_object2)(&parent_class_name);
    GODOT(ObjectSetInstance, object_set_instance)(object, &class_name, endpoint);
    return object;
}

static void free_instance(void *, GDExtensionClassInstancePtr instance)
{
    engine_stream_close(instance);
    free(instance);
}

static void *create_string_name(const char *text)
{
    void *name = nullptr;
    GODOT(StringNameNewWithLatin1Chars, string_name_new_with_latin1_chars)(&name, text, true);
    return name;
}

static void register_method(const class_method *method)
{
    void *name = create_string_name(method->name);
    void *empty_string = nullptr;
    GDExtensionPropertyInfo return_info = {.type = GDEXTENSION_VARIANT_TYPE_INT,
                                           .name = &empty_string,
                                           .class_name = &empty_string,
                                           .hint_string = &empty_string};
    GDExtensionClassMethodInfo info = {.name = &name,
                                       .method_userdata = (void *)method,
                                       .call_func = call_method,
                                       .method_flags = GDEXTENSION_METHOD_FLAG_VARARG,
                                       .has_return_value = true,
                                       .return_value_info = &return_info};
    auto register_class_method =
        GODOT(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method);
    register_class_method(library, &class_name, &info);
}

static void initialize_extension(void *, GDExtensionInitializationLevel level)
{
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    class_name = create_string_name("TexferryLink");
    parent_class_name = create_string_name("RefCounted");
    GDExtensionClassCreationInfo4 info = {.is_exposed = true,
                                          .create_instance_func = create_instance,
                                          .free_instance_func = free_instance};
    auto register_class = GODOT(ClassdbRegisterExtensionClass4, classdb_register_extension_class4);
    register_class(library, &class_name, &parent_class_name, &info);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        register_method(&methods[i]);
}

static void deinitialize_extension(void *, GDExtensionInitializationLevel level)
{
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    auto unregister_class =
        GODOT(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class);
    unregister_class(library, &class_name);
}

/* The entry_symbol of texferry.gdextension. */
[[gnu::visibility("default")]] GDExtensionBool
texferry_godot_start(GDExtensionInterfaceGetProcAddress loader,
                     GDExtensionClassLibraryPtr extension_library,
                     GDExtensionInitialization *out_initialization);

GDExtensionBool texferry_godot_start(GDExtensionInterfaceGetProcAddress loader,
                                     GDExtensionClassLibraryPtr extension_library,
                                     GDExtensionInitialization *out_initialization)
{
    get_proc_address = loader;
    library = extension_library;
    *out_initialization = (GDExtensionInitialization){.minimum_initialization_level =
                                                          GDEXTENSION_INITIALIZATION_SCENE,
                                                      .initialize = initialize_extension,
                                                      .deinitialize = deinitialize_extension};
    return true;
}
