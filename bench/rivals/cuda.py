"""cuBLAS and cuDNN in float32, through PyTorch, with their operands already on the device."""

import torch

from bench.operations import Operation, Product
from bench.timing import median_call_seconds
from bench.workload import Array, BenchError


def time_operation(
    device: str, operation: Operation, lhs: Array, rhs: Array, seconds: float
) -> tuple[float, Array]:
    """The time of a call, and its result."""
    names = map(torch.cuda.get_device_name, range(torch.cuda.device_count()))
    matches = [index for index, name in enumerate(names) if device in name]
    if not matches:
        raise BenchError("CUDA does not have this device")
    torch.cuda.set_device(matches[0])
    # TF32 keeps 10 bits of each operand's mantissa.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True

    a, b = torch.from_numpy(lhs).cuda(), torch.from_numpy(rhs).cuda()
    if not isinstance(operation, Product):
        a, b = a.permute(0, 3, 1, 2).contiguous(), b.permute(3, 2, 0, 1).contiguous()

    def run() -> torch.Tensor:
        if isinstance(operation, Product):
            result = a @ b
        else:
            result = torch.nn.functional.conv2d(a, b, padding=operation.window // 2)
        torch.cuda.synchronize()
        return result

    result = run() if isinstance(operation, Product) else run().permute(0, 2, 3, 1)
    return median_call_seconds(run, seconds), result.cpu().numpy()
