// SPDX-License-Identifier: GPL-2.0 OR MIT

/**
 * DOC: Placement
 *
 * A buffer that prefers the card goes there if there is room, or if room can be
 * made. If not it is used in system memory, and tries again while its address space
 * has work. So pressure slows a client, and never stops it.
 *
 * Idle clients' buffers are evicted first. A busy client loses one only to a client
 * that has less of the card, and only once the buffer has been there for ten times
 * as long as it takes to move out and in. Shares thus even out, and clients whose
 * buffers are too large for that take turns. A client evicts none of its own
 * buffers but managed ones, and a save area may evict any buffer.
 *
 * Within those rules TTM takes managed buffers first, small ones last, and
 * otherwise the oldest.
 */

#include <drm/drm_print.h>
#include <linux/sizes.h>

#include "tycho_move.h"
#include "tycho_place.h"
#include "tycho_tt.h"
#include "tycho_vram.h"

#define TYCHO_RESIDENCY_MOVES 20
/* Stopping queues takes time however small the buffer. */
#define TYCHO_MIN_RESIDENCY_NS (2 * NSEC_PER_MSEC)
/* An eviction fails if its owner's cgroup has no room. Others are tried meanwhile. */
#define TYCHO_EVICT_AGAIN_NS NSEC_PER_SEC
/* Packets and code are in these, and the firmware waits for each read of them. */
#define TYCHO_SMALL_BYTES SZ_256K

static const struct ttm_place tycho_system_place = { .mem_type = TTM_PL_TT };

unsigned int tycho_place_priority(const struct tycho_bo *bo)
{
	if (bo->kind == TYCHO_BO_MANAGED)
		return 0;
	return tycho_bo_size(bo) > TYCHO_SMALL_BYTES ? 1 : 2;
}

static bool tycho_place_has_had_its_turn(const struct tycho_bo *bo)
{
	u32 mb_per_s = tycho_bo_device(bo)->identity.memory.link_mb_per_s;
	u64 move_ns = div_u64(tycho_bo_size(bo) * NSEC_PER_USEC, mb_per_s);

	return ktime_get_ns() - READ_ONCE(bo->arrived_ns) >=
	       max_t(u64, move_ns * TYCHO_RESIDENCY_MOVES,
		     TYCHO_MIN_RESIDENCY_NS);
}

/* The margin keeps two clients from passing one buffer's room back and forth. */
static bool tycho_place_has_more(const struct tycho_bo *victim,
				 const struct tycho_bo *evictor)
{
	u64 has = atomic64_read(&evictor->owner->resident);

	return atomic64_read(&victim->owner->resident) >
	       has + min_t(u64, has, tycho_bo_size(evictor));
}

static bool tycho_place_is_victim(const struct tycho_mman *mman,
				  const struct tycho_bo *victim)
{
	const struct tycho_bo *evictor = mman->evictor;
	u64 failed_ns = READ_ONCE(victim->evicting_ns);

	if (victim == evictor || READ_ONCE(victim->base.pin_count) ||
	    !tycho_tt_has_room(victim) ||
	    (failed_ns && ktime_get_ns() - failed_ns < TYCHO_EVICT_AGAIN_NS))
		return false;
	if (victim->kind == TYCHO_BO_SAVE_AREA)
		return tycho_use_is_idle(&victim->use);
	if (victim->owner != evictor->owner &&
	    tycho_client_is_idle(victim->owner))
		return true;
	if (mman->spares_busy)
		return false;
	if (evictor->kind == TYCHO_BO_SAVE_AREA)
		return true;
	if (victim->owner == evictor->owner)
		return victim->kind == TYCHO_BO_MANAGED;
	return tycho_place_has_more(victim, evictor) &&
	       tycho_place_has_had_its_turn(victim);
}

/* TTM also asks this when it wants to swap, which is the shrinker's business. */
bool tycho_place_may_evict(struct ttm_buffer_object *tbo,
			   const struct ttm_place *place)
{
	struct tycho_mman *mman = &tycho_device_of_ttm(tbo->bdev)->mman;

	return tycho_is_vram(tbo->resource) && mman->evictor &&
	       dma_resv_test_signaled(tbo->base.resv,
				      DMA_RESV_USAGE_BOOKKEEP) &&
	       tycho_place_is_victim(mman, to_tycho_bo(&tbo->base));
}

/* With no place, TTM drops the buffer's memory. */
void tycho_place_evicted(struct ttm_buffer_object *tbo,
			 struct ttm_placement *placement)
{
	struct tycho_bo *bo = to_tycho_bo(&tbo->base);
	u64 last_try_ns = READ_ONCE(tycho_bo_device(bo)->mman.last_try_ns);

	if (last_try_ns && bo->evicting_ns >= last_try_ns) {
		drm_err_ratelimited(tbo->base.dev,
				    "cannot save a buffer of %s[%d]\n",
				    bo->owner->name, bo->owner->pid);
		tycho_move_lose(bo);
	}
	WRITE_ONCE(bo->evicting_ns, ktime_get_ns());
	placement->num_placement = !bo->lost;
	placement->placement = &tycho_system_place;
}

static int tycho_place_validate(struct tycho_bo *bo,
				const struct ttm_place *place)
{
	struct ttm_operation_ctx ctx = { .interruptible = true };
	struct ttm_placement placement = { 1, place };

	return ttm_bo_validate(&bo->base, &placement, &ctx);
}

/* TTM would evict all that it may, even if that is not enough. */
static bool tycho_place_could_fit(struct tycho_mman *mman)
{
	u64 wanted = tycho_bo_size(mman->evictor), room;
	struct tycho_vram_range *range;

	guard(mutex)(&mman->vram.lock);
	room = mman->vram.buddy.avail;
	list_for_each_entry(range, &mman->vram.ranges, link) {
		if (room >= wanted)
			break;
		if (tycho_place_is_victim(mman,
					  to_tycho_bo(&range->base.bo->base)))
			room += range->base.size;
	}
	return room >= wanted && !mman->vram.closed;
}

static int tycho_place_by_evicting(struct tycho_bo *bo)
{
	static const struct ttm_place place = { .mem_type = TTM_PL_VRAM };
	struct tycho_mman *mman = &tycho_bo_device(bo)->mman;
	int ret = -ENOMEM;

	if (mutex_lock_interruptible(&mman->evict_lock))
		return -ERESTARTSYS;

	mman->evictor = bo;
	mman->spares_busy = false;
	if (tycho_place_could_fit(mman)) {
		mman->spares_busy = true;
		ret = tycho_place_validate(bo, &place);
		mman->spares_busy = false;
		if (ret == -ENOMEM)
			ret = tycho_place_validate(bo, &place);
	}
	mman->evictor = NULL;
	mutex_unlock(&mman->evict_lock);
	return ret;
}

int tycho_place_on_card(struct tycho_bo *bo, bool may_evict)
{
	/* TTM evicts nothing for a place that is only desired. */
	static const struct ttm_place place = { .mem_type = TTM_PL_VRAM,
						.flags = TTM_PL_FLAG_DESIRED };
	int ret;

	if (bo->lost)
		return -EIO;
	if (bo->base.pin_count)
		return tycho_bo_is_on_card(bo) ? 0 : -EBUSY;

	ret = tycho_place_validate(bo, &place);
	return ret == -ENOMEM && may_evict ? tycho_place_by_evicting(bo) : ret;
}

int tycho_place_in_system(struct tycho_bo *bo)
{
	int ret;

	if (bo->lost)
		return -EIO;
	if (bo->base.pin_count && tycho_bo_is_on_card(bo))
		return -EBUSY;
	if (!bo->in_shmem && bo->kind == TYCHO_BO_DEVICE &&
	    !tycho_tt_has_room(bo))
		return -ENOMEM;

	ret = tycho_place_validate(bo, &tycho_system_place);
	/* The move may have come upon an ECC error. */
	return bo->lost ? -EIO : ret;
}

/* Gives a buffer memory: in its preferred place, or else wherever there is some. */
int tycho_place(struct tycho_bo *bo, bool may_evict)
{
	int ret = -ENOMEM;

	if (bo->preference == TYCHO_PREFER_DEVICE)
		ret = tycho_place_on_card(bo, may_evict);
	if (ret && ret != -ERESTARTSYS)
		ret = tycho_place_in_system(bo);
	tycho_move_settle(bo);
	return ret;
}
