"""A child process that runs compute shaders on lavapipe, so that a driver's crash costs nothing.

It reads a pickled list of `(binary, data, output size, groups)`, and writes a list of outputs.
A shader finds its data in the storage buffer at binding 0, and writes to the one at binding 1.
"""

import pickle
import sys
from typing import Any

import vulkan as vk

_STORAGE = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
_COMPUTE = vk.VK_PIPELINE_BIND_POINT_COMPUTE
_STAGE = vk.VK_SHADER_STAGE_COMPUTE_BIT
_MAPPED = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT


class Device:
    """What is created here lasts until the process ends."""

    def __init__(self, size: int) -> None:
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        self.physical = next(filter(_is_lavapipe, vk.vkEnumeratePhysicalDevices(instance)), None)
        if self.physical is None:
            sys.exit("lavapipe is not among the Vulkan devices")
        narrow = vk.VkPhysicalDeviceVulkan12Features(shaderInt8=True, shaderFloat16=True)
        creation = vk.VkDeviceCreateInfo(
            pNext=narrow,
            pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(pQueuePriorities=[1.0])],
            pEnabledFeatures=vk.VkPhysicalDeviceFeatures(
                shaderInt16=True, shaderInt64=True, shaderFloat64=True
            ),
        )
        self.device = device = vk.vkCreateDevice(self.physical, creation, None)
        self.queue = vk.vkGetDeviceQueue(device, 0, 0)
        self.commands = vk.vkCreateCommandPool(device, vk.VkCommandPoolCreateInfo(), None)
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=binding, descriptorType=_STORAGE, descriptorCount=1, stageFlags=_STAGE
            )
            for binding in (0, 1)
        ]
        creation = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings)
        layouts = [vk.vkCreateDescriptorSetLayout(device, creation, None)]
        creation = vk.VkPipelineLayoutCreateInfo(pSetLayouts=layouts)
        self.layout = vk.vkCreatePipelineLayout(device, creation, None)
        sizes = [vk.VkDescriptorPoolSize(type=_STORAGE, descriptorCount=2)]
        creation = vk.VkDescriptorPoolCreateInfo(maxSets=1, pPoolSizes=sizes)
        pool = vk.vkCreateDescriptorPool(device, creation, None)
        allocation = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
        self.sets = vk.vkAllocateDescriptorSets(device, allocation)
        self.input, self.output = (self._buffer(binding, size) for binding in (0, 1))

    def _buffer(self, binding: int, size: int) -> Any:
        creation = vk.VkBufferCreateInfo(size=size, usage=vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
        buffer = vk.vkCreateBuffer(self.device, creation, None)
        kinds = vk.vkGetPhysicalDeviceMemoryProperties(self.physical)
        flags = [kinds.memoryTypes[n].propertyFlags & _MAPPED for n in range(kinds.memoryTypeCount)]
        allocation = vk.VkMemoryAllocateInfo(
            allocationSize=vk.vkGetBufferMemoryRequirements(self.device, buffer).size,
            memoryTypeIndex=flags.index(_MAPPED),
        )
        memory = vk.vkAllocateMemory(self.device, allocation, None)
        vk.vkBindBufferMemory(self.device, buffer, memory, 0)
        write = vk.VkWriteDescriptorSet(
            dstSet=self.sets[0],
            dstBinding=binding,
            descriptorCount=1,
            descriptorType=_STORAGE,
            pBufferInfo=[vk.VkDescriptorBufferInfo(buffer=buffer, range=size)],
        )
        vk.vkUpdateDescriptorSets(self.device, 1, [write], 0, None)
        return vk.vkMapMemory(self.device, memory, 0, size, 0)

    def run(self, binary: bytes, data: bytes, size: int, groups: int) -> bytes:
        creation = vk.VkShaderModuleCreateInfo(codeSize=len(binary), pCode=binary)
        shader = vk.vkCreateShaderModule(self.device, creation, None)
        stage = vk.VkPipelineShaderStageCreateInfo(stage=_STAGE, module=shader, pName="main")
        creation = vk.VkComputePipelineCreateInfo(stage=stage, layout=self.layout)
        pipeline = vk.vkCreateComputePipelines(self.device, None, 1, [creation], None)[0]
        allocation = vk.VkCommandBufferAllocateInfo(commandPool=self.commands, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self.device, allocation)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        vk.vkCmdBindPipeline(commands, _COMPUTE, pipeline)
        vk.vkCmdBindDescriptorSets(commands, _COMPUTE, self.layout, 0, 1, self.sets, 0, None)
        vk.vkCmdDispatch(commands, groups, 1, 1)
        vk.vkEndCommandBuffer(commands)
        self.input[: len(data)], self.output[:size] = data, bytes(size)
        vk.vkQueueSubmit(self.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
        vk.vkQueueWaitIdle(self.queue)
        return bytes(self.output[:size])


def _is_lavapipe(physical: Any) -> bool:
    return "llvmpipe" in vk.vkGetPhysicalDeviceProperties(physical).deviceName


if __name__ == "__main__":
    shaders = pickle.load(sys.stdin.buffer)
    device = Device(max((max(len(data), size) for _, data, size, _ in shaders), default=4))
    pickle.dump([device.run(*shader) for shader in shaders], sys.stdout.buffer)
