#include "backends/vulkan/kernels.h"

#include "backends/vulkan/buffer.h"
#include "backends/vulkan/image.h"
#include "kernels_spirv.h"

typedef struct spirv_module {
    const uint32_t *code;
    size_t size;
} spirv_module;

#define VARIANTS(name)                                                                             \
    {{name##_0, sizeof name##_0}, {name##_1, sizeof name##_1}, {name##_2, sizeof name##_2}},
static const spirv_module modules[TXF_KERNEL_COUNT][TXF_VARIANT_COUNT] = {TXF_KERNELS(VARIANTS)};

/* The buffers have the binding numbers of txf_binding, and the image has the next one. */
static txf_result create_layouts(vk_device *device, txf_error *error)
{
    VkDescriptorSetLayoutBinding bindings[1 + TXF_BIND_COUNT];
    for (uint32_t i = 0; i <= TXF_BIND_COUNT; i++)
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i,
                                           i == TXF_BIND_COUNT ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                                               : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1 + TXF_BIND_COUNT,
                                           .pBindings = bindings};
    if (!device->set_layout)
        VK_TRY(CreateDescriptorSetLayout, device->handle, &set, nullptr, &device->set_layout);
    VkPushConstantRange params = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(txf_kernel_params)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &device->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &params};
    VK_TRY(CreatePipelineLayout, device->handle, &layout, nullptr, &device->pipeline_layout);
    return TXF_OK;
}

static txf_result create_pipeline(vk_device *device, spirv_module spirv, VkPipeline *pipeline,
                                  txf_error *error)
{
    if (!device->pipeline_layout)
        TXF_TRY(create_layouts(device, error));
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = spirv.size,
                                       .pCode = spirv.code};
    VkComputePipelineCreateInfo create_info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = device->pipeline_layout};
    VK_TRY(CreateShaderModule, device->handle, &module, nullptr, &create_info.stage.module);
    VkResult result = device->vk.CreateComputePipelines(device->handle, nullptr, 1, &create_info,
                                                        nullptr, pipeline);
    device->vk.DestroyShaderModule(device->handle, create_info.stage.module, nullptr);
    return txf_vk_check_result(result, "vkCreateComputePipelines", error);
}

static txf_result allocate_descriptor_set(vk_device *device, vk_job *job, VkDescriptorSet *set,
                                          txf_error *error)
{
    static const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, TXF_MAX_DISPATCHES_PER_JOB},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, TXF_MAX_DISPATCHES_PER_JOB * TXF_BIND_COUNT}};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = TXF_MAX_DISPATCHES_PER_JOB,
                                       .poolSizeCount = 2,
                                       .pPoolSizes = sizes};
    if (!job->descriptor_pool)
        VK_TRY(CreateDescriptorPool, device->handle, &pool, nullptr, &job->descriptor_pool);
    VkDescriptorSetAllocateInfo allocate_info = {.sType =
                                                     VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                 .descriptorPool = job->descriptor_pool,
                                                 .descriptorSetCount = 1,
                                                 .pSetLayouts = &device->set_layout};
    VK_TRY(AllocateDescriptorSets, device->handle, &allocate_info, set);
    return TXF_OK;
}

static void write_descriptor_set(const vk_device *device, VkDescriptorSet set,
                                 const txf_dispatch *dispatch)
{
    VkWriteDescriptorSet writes[1 + TXF_BIND_COUNT];
    VkDescriptorBufferInfo buffers[TXF_BIND_COUNT];
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = TXF_BIND_COUNT,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                  .pImageInfo = &image};
    uint32_t write_count = 0;
    if (dispatch->image) {
        image.imageView = ((vk_image *)dispatch->image)->storage_view;
        writes[write_count++] = write;
    }
    write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    for (uint32_t i = 0; i < TXF_BIND_COUNT; i++) {
        txf_buffer_range range = dispatch->bindings[i];
        if (!range.buffer)
            continue;
        buffers[i] =
            (VkDescriptorBufferInfo){((vk_buffer *)range.buffer)->handle, range.offset, range.size};
        write.dstBinding = i;
        write.pBufferInfo = &buffers[i];
        writes[write_count++] = write;
    }
    device->vk.UpdateDescriptorSets(device->handle, write_count, writes, 0, nullptr);
}

static txf_result record_dispatch(vk_device *device, vk_job *job, const txf_dispatch *dispatch,
                                  txf_error *error)
{
    txf_shader_variant variant = txf_get_shader_variant(dispatch->image);
    VkPipeline *pipeline = &device->pipelines[dispatch->kernel][variant];
    if (!*pipeline)
        TXF_TRY(create_pipeline(device, modules[dispatch->kernel][variant], pipeline, error));
    VkDescriptorSet set = VK_NULL_HANDLE;
    TXF_TRY(allocate_descriptor_set(device, job, &set, error));
    write_descriptor_set(device, set, dispatch);

    txf_vk_insert_barrier(job, VK_COMMAND_OTHER);
    device->vk.CmdBindPipeline(job->commands, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline);
    device->vk.CmdBindDescriptorSets(job->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                     device->pipeline_layout, 0, 1, &set, 0, nullptr);
    device->vk.CmdPushConstants(job->commands, device->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT,
                                0, sizeof dispatch->params, &dispatch->params);
    device->vk.CmdDispatch(job->commands, dispatch->groups_x, dispatch->groups_y, 1);
    return TXF_OK;
}

void txf_vk_dispatch(txf_job *base, const txf_dispatch *dispatch)
{
    record_dispatch((vk_device *)base->device, (vk_job *)base, dispatch, &base->error);
}

void txf_vk_destroy_kernels(vk_device *device)
{
    for (int kernel = 0; kernel < TXF_KERNEL_COUNT; kernel++) {
        for (int variant = 0; variant < TXF_VARIANT_COUNT; variant++)
            device->vk.DestroyPipeline(device->handle, device->pipelines[kernel][variant], nullptr);
    }
    device->vk.DestroyPipelineLayout(device->handle, device->pipeline_layout, nullptr);
    device->vk.DestroyDescriptorSetLayout(device->handle, device->set_layout, nullptr);
}
