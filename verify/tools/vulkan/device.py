"""A child process that runs compute shaders on lavapipe, so that a driver's crash costs nothing.

It reads a pickled list of `(binary, groups, runs)`. A run is the contents of the storage buffers
at the bindings 0, 1 and so on. It writes, for each shader and run, what they hold afterwards.
"""

import pickle
import struct
import sys
from collections.abc import Iterator
from typing import Any

import vulkan as vk

_STORAGE = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
_COMPUTE = vk.VK_PIPELINE_BIND_POINT_COMPUTE
_STAGE = vk.VK_SHADER_STAGE_COMPUTE_BIT
_MAPPED = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_OP_CAPABILITY = 2 << 16 | 17

_DOTS, _FLOAT_ATOMICS = "VK_KHR_shader_integer_dot_product", "VK_EXT_shader_atomic_float"
_FEATURES = {
    9: ("1.2", "shaderFloat16"),
    10: ("1.0", "shaderFloat64"),
    11: ("1.0", "shaderInt64"),
    12: ("1.2", "shaderBufferInt64Atomics"),
    22: ("1.0", "shaderInt16"),
    39: ("1.2", "shaderInt8"),
    4433: ("1.1", "storageBuffer16BitAccess"),
    4441: ("1.1", "variablePointersStorageBuffer"),
    4442: ("1.1", "variablePointers"),
    4448: ("1.2", "storageBuffer8BitAccess"),
    6019: (_DOTS, "shaderIntegerDotProduct"),
    6033: (_FLOAT_ATOMICS, "shaderBufferFloat32AtomicAdd"),
}
"""By the number of a SPIR-V capability: what brought the feature that it needs, and that."""


def _capabilities(binary: bytes) -> Iterator[int]:
    """They follow the five words of the header."""
    for at in range(20, len(binary), 8):
        opcode, capability = struct.unpack_from("<II", binary, at)
        if opcode != _OP_CAPABILITY:
            return
        yield capability


class Device:
    """What is created here lasts until the process ends."""

    def __init__(self, capabilities: set[int]) -> None:
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        self.physical = next(filter(_is_lavapipe, vk.vkEnumeratePhysicalDevices(instance)), None)
        if self.physical is None:
            sys.exit("lavapipe is not among the Vulkan devices")
        needed = [_FEATURES[number] for number in capabilities & _FEATURES.keys()]

        def features(origin: str) -> dict[str, bool]:
            return {name: True for since, name in needed if since == origin}

        # A structure does not keep those that it points to alive.
        atomics = vk.VkPhysicalDeviceShaderAtomicFloatFeaturesEXT(**features(_FLOAT_ATOMICS))
        dot = vk.VkPhysicalDeviceShaderIntegerDotProductFeatures(pNext=atomics, **features(_DOTS))
        newer = vk.VkPhysicalDeviceVulkan12Features(
            pNext=dot, scalarBlockLayout=True, **features("1.2")
        )
        older = vk.VkPhysicalDeviceVulkan11Features(pNext=newer, **features("1.1"))
        creation = vk.VkDeviceCreateInfo(
            pNext=older,
            pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(pQueuePriorities=[1.0])],
            ppEnabledExtensionNames=list(filter(features, (_DOTS, _FLOAT_ATOMICS))),
            pEnabledFeatures=vk.VkPhysicalDeviceFeatures(**features("1.0")),
        )
        self.device = vk.vkCreateDevice(self.physical, creation, None)
        self.queue = vk.vkGetDeviceQueue(self.device, 0, 0)
        self.commands = vk.vkCreateCommandPool(self.device, vk.VkCommandPoolCreateInfo(), None)

    def _descriptors(self, count: int) -> tuple[Any, Any]:
        """A pipeline's layout with so many bindings, and a set for it."""
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=binding, descriptorType=_STORAGE, descriptorCount=1, stageFlags=_STAGE
            )
            for binding in range(count)
        ]
        creation = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings)
        layouts = [vk.vkCreateDescriptorSetLayout(self.device, creation, None)]
        creation = vk.VkPipelineLayoutCreateInfo(pSetLayouts=layouts)
        layout = vk.vkCreatePipelineLayout(self.device, creation, None)
        sizes = [vk.VkDescriptorPoolSize(type=_STORAGE, descriptorCount=count)]
        creation = vk.VkDescriptorPoolCreateInfo(maxSets=1, pPoolSizes=sizes)
        pool = vk.vkCreateDescriptorPool(self.device, creation, None)
        allocation = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
        return layout, vk.vkAllocateDescriptorSets(self.device, allocation)

    def _buffer(self, sets: Any, binding: int, size: int) -> Any:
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
            dstSet=sets[0],
            dstBinding=binding,
            descriptorCount=1,
            descriptorType=_STORAGE,
            pBufferInfo=[vk.VkDescriptorBufferInfo(buffer=buffer, range=size)],
        )
        vk.vkUpdateDescriptorSets(self.device, 1, [write], 0, None)
        return vk.vkMapMemory(self.device, memory, 0, size, 0)

    def run(self, binary: bytes, groups: list[int], runs: list[list[bytes]]) -> list[list[bytes]]:
        layout, sets = self._descriptors(len(runs[0]))
        buffers = [self._buffer(sets, binding, len(data)) for binding, data in enumerate(runs[0])]
        creation = vk.VkShaderModuleCreateInfo(codeSize=len(binary), pCode=binary)
        shader = vk.vkCreateShaderModule(self.device, creation, None)
        stage = vk.VkPipelineShaderStageCreateInfo(stage=_STAGE, module=shader, pName="main")
        creation = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        pipeline = vk.vkCreateComputePipelines(self.device, None, 1, [creation], None)[0]
        allocation = vk.VkCommandBufferAllocateInfo(commandPool=self.commands, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self.device, allocation)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        vk.vkCmdBindPipeline(commands, _COMPUTE, pipeline)
        vk.vkCmdBindDescriptorSets(commands, _COMPUTE, layout, 0, 1, sets, 0, None)
        vk.vkCmdDispatch(commands, *groups)
        vk.vkEndCommandBuffer(commands)
        submissions, ends = [vk.VkSubmitInfo(pCommandBuffers=[commands])], []
        for contents in runs:
            for buffer, data in zip(buffers, contents, strict=True):
                buffer[:] = data
            vk.vkQueueSubmit(self.queue, 1, submissions, None)
            vk.vkQueueWaitIdle(self.queue)
            ends.append([bytes(buffer) for buffer in buffers])
        return ends


def _is_lavapipe(physical: Any) -> bool:
    return "llvmpipe" in vk.vkGetPhysicalDeviceProperties(physical).deviceName


if __name__ == "__main__":
    shaders = pickle.load(sys.stdin.buffer)
    device = Device({number for binary, _, _ in shaders for number in _capabilities(binary)})
    pickle.dump([device.run(*shader) for shader in shaders], sys.stdout.buffer)
